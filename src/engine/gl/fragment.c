/* The technique for OpenGL 3.3 and OpenGL ES 3.0: every step draws one triangle into textures. */
#include "engine/gl/passes.h"
#include "engine/gl/technique.h"

#include <stdlib.h>

enum { BICUBIC_WORK = 100 }; /* about, in multiply-adds a pixel */

typedef struct fragment_program {
    program base;
    schedule order;
    buffer passes;
    GLuint weights;
} fragment_program;

typedef struct map_texture {
    GLuint name;
    int width, height;
} map_texture;

typedef struct fragment {
    technique base;
    GLuint source, result;
    GLuint input_shader, finish_shader;
    buffer maps;               /* of map_texture, by their numbers */
    int map_width, map_height; /* WebGL draws only to targets of one size */
    uint64_t sized_for;        /* a network's id: another's may have far more maps */
} fragment;

typedef struct texel_format {
    GLint stored;
    GLenum components, type;
} texel_format;

/* For 1, 3 or 4 channels. */
static texel_format plain_format(int channels, srcnn_sample sample)
{
    static const GLint stored[][5] = {[SRCNN_U8] = {[1] = GL_R8, [3] = GL_RGB8, GL_RGBA8},
                                      [SRCNN_U16] = {[1] = GL_R16, [3] = GL_RGB16, GL_RGBA16},
                                      [SRCNN_F32] = {[1] = GL_R32F, [3] = GL_RGB32F, GL_RGBA32F}};
    static const GLenum components[] = {[1] = GL_RED, [3] = GL_RGB, GL_RGBA};
    static const GLenum types[] = {
        [SRCNN_U8] = GL_UNSIGNED_BYTE, [SRCNN_U16] = GL_UNSIGNED_SHORT, [SRCNN_F32] = GL_FLOAT};
    return (texel_format){.stored = stored[sample][channels],
                          .components = components[channels],
                          .type = types[sample]};
}

/* Of what is drawn to: see shaders/maps.glsl. */
static texel_format target_format(const gl_context *context, int channels, srcnn_sample sample)
{
    if (sample != SRCNN_F32 || context->renders_floats)
        return plain_format(channels, sample);
    return (texel_format){.stored = channels == 1 ? GL_R32UI : GL_RGBA32UI,
                          .components = channels == 1 ? GL_RED_INTEGER : GL_RGBA_INTEGER,
                          .type = GL_UNSIGNED_INT};
}

static tile_limits limits_for(const network *net, const schedule *order, const gl_context *context)
{
    const size_t most_bytes = 160000000;
    int side = 512;
    while (sizeof(float) * schedule_channels(order) * side * side > most_bytes)
        side /= 2;
    int largest = context->texture_size - 2 * (net->reach + net->scale);
    side = min_int(side * network_cell(net), min_int(largest, 2048));
    return (tile_limits){.width = side, .height = side, .wanted_count = 1};
}

static bool load(technique *self, const network *net, program **loaded, srcnn_error *error)
{
    fragment_program *made = allocate(1, sizeof *made, error);
    if (!made)
        return false;
    *loaded = &made->base;
    buffer weights = {0};
    bool done =
        schedule_make(&made->order, net, pass_rewrites, error) &&
        passes_make(&made->order, self->context, self->shaders, &made->passes, &weights, error);
    if (done) {
        made->base.limits = limits_for(net, &made->order, self->context);
        glGenBuffers(1, &made->weights);
        glBindBuffer(GL_UNIFORM_BUFFER, made->weights);
        glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)weights.size, weights.data, GL_STATIC_DRAW);
    }
    buffer_free(&weights);
    return done;
}

static void unload(program *loaded, bool has_context)
{
    fragment_program *self = (fragment_program *)loaded;
    if (has_context)
        glDeleteBuffers(1, &self->weights);
    buffer_free(&self->passes);
    schedule_free(&self->order);
    free(self);
}

static const pass *first_pass(const fragment_program *steps)
{
    return (const pass *)steps->passes.data;
}

static const pass *end_of_passes(const fragment_program *steps)
{
    return first_pass(steps) + steps->passes.size / sizeof(pass);
}

static map_texture *map_at(const fragment *self, int number)
{
    return (map_texture *)self->maps.data + number;
}

static void bind_texture(int unit, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

static void shape_texture(GLuint *texture, texel_format format, int width, int height)
{
    if (!*texture)
        glGenTextures(1, texture);
    bind_texture(0, *texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format.stored, width, height, 0, format.components, format.type,
                 NULL);
}

static void reserve_maps(const fragment *self, span numbers)
{
    for (int i = numbers.first; i < numbers.first + numbers.count; i++) {
        map_texture *map = map_at(self, i);
        if (map->width == self->map_width && map->height == self->map_height)
            continue;
        map->width = self->map_width;
        map->height = self->map_height;
        texel_format format = target_format(self->base.context, i == LUMA_MAP ? 1 : 4, SRCNN_F32);
        shape_texture(&map->name, format, map->width, map->height);
    }
}

static bool prepare(technique *base, const program *loaded, const tile *part, srcnn_error *error)
{
    const fragment_program *steps = (const fragment_program *)loaded;
    fragment *self = (fragment *)base;
    const network *net = part->network;
    const srcnn_image *source = &part->source, *result = &part->result;
    srcnn_sample source_sample = staged_sample(base->context, source->sample);
    srcnn_sample result_sample = staged_sample(base->context, result->sample);
    shape_texture(&self->source, plain_format(source->channels, source_sample), source->width,
                  source->height);
    shape_texture(&self->result, target_format(base->context, 4, result_sample), result->width,
                  result->height);
    if (!grow_list(&self->maps, map_count(&steps->order) * sizeof(map_texture), error))
        return false;
    rect largest = tile_area(part, net->reach);
    if (self->sized_for != net->id)
        self->map_width = self->map_height = 0;
    self->sized_for = net->id;
    self->map_width = max_int(self->map_width, largest.width);
    self->map_height = max_int(self->map_height, largest.height);
    reserve_maps(self, (span){first_map(&steps->order, steps->order.steps), 1});
    for (const pass *next = first_pass(steps); next < end_of_passes(steps); next++)
        reserve_maps(self, next->targets);

    shader_recipe input = picture_recipe("input.frag", net, source);
    shader_recipe finish = picture_recipe("finish.frag", net, source);
    recipe_define(&finish, "FLOAT_RESULT", result_sample == SRCNN_F32);
    return shader_get(base->shaders, &input, &self->input_shader, error) &&
           shader_get(base->shaders, &finish, &self->finish_shader, error);
}

static void upload(technique *base, const pixel_buffer *staged)
{
    const srcnn_image *source = &staged->layout;
    texel_format format = plain_format(source->channels, source->sample);
    bind_texture(0, ((fragment *)base)->source);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, staged->name);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, staged_pitch(source));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, source->width, source->height, format.components,
                    format.type, source->pixels);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

/* An incomplete framebuffer makes the draw an OpenGL error, which the engine checks for. */
static void draw_into(fragment *self, const map_texture *targets, int count, rect area,
                      size_t multiply_adds_a_pixel)
{
    GLenum attachments[MAX_PASS_TARGETS];
    for (int i = 0; i < min_int(self->base.context->draw_buffers, MAX_PASS_TARGETS); i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[i], GL_TEXTURE_2D,
                               i < count ? targets[i].name : 0, 0);
    }
    glDrawBuffers(count, attachments);
    double multiply_adds = (double)multiply_adds_a_pixel * area.width * area.height;
    for (span slice = {0}; pacer_next(&self->base.pace, &slice, area.height, multiply_adds);) {
        glViewport(0, slice.first, area.width, slice.count);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
}

static void use_picture_shader(const fragment *self, GLuint shader, const tile *part, rect area)
{
    glUseProgram(shader);
    bind_texture(0, self->source);
    set_pair(shader, "source_size", part->source.width, part->source.height);
    set_pair(shader, "origin", area.x, area.y);
}

static void draw_pass(fragment *self, const fragment_program *steps, const pass *next,
                      const tile *part)
{
    use_step_shader(next->shader, &steps->order, next->work, &next->ending, part);
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, steps->weights, (GLintptr)next->offset,
                      (GLsizeiptr)next->size);
    for (int i = 0; i < next->inputs.count; i++)
        bind_texture(i, map_at(self, next->inputs.first + i)->name);
    for (int i = 0; i < next->others.count; i++)
        bind_texture(next->inputs.count + i, map_at(self, next->others.first + i)->name);
    rect area = tile_area(part, next->work->margin);
    draw_into(self, map_at(self, next->targets.first), next->targets.count, area,
              next->size / sizeof(float));
}

/* See shaders/finish.frag. */
static void draw_result(fragment *self, const map_texture *outputs, const tile *part)
{
    int cell = network_cell(part->network), colours = network_colours(part->network);
    use_picture_shader(self, self->finish_shader, part, part->output);
    set_units(self->finish_shader, "maps", (span){1, colours});
    for (int first = 0, end = 0; first < cell * cell; first = end) {
        end = cell * cell;
        for (int colour = 0; colour < colours; colour++) {
            int channel = output_channel(cell, colour, 0, 0) + first;
            bind_texture(1 + colour, outputs[channel / 4].name);
            end = min_int(end, first + 4 - channel % 4);
        }
        set_pair(self->finish_shader, "run", first, end);
        draw_into(self, &(map_texture){.name = self->result}, 1, part->output, BICUBIC_WORK);
    }
}

static void draw(technique *base, const program *loaded, const tile *part)
{
    fragment *self = (fragment *)base;
    const fragment_program *steps = (const fragment_program *)loaded;
    const schedule *order = &steps->order;
    rect input = tile_area(part, part->network->reach);
    use_picture_shader(self, self->input_shader, part, input);
    draw_into(self, map_at(self, first_map(order, order->steps)), 1, input, BICUBIC_WORK);
    for (const pass *next = first_pass(steps); next < end_of_passes(steps); next++)
        draw_pass(self, steps, next, part);
    draw_result(self, map_at(self, first_map(order, schedule_output(order))), part);
}

static void download(technique *base, const pixel_buffer *staged)
{
    const srcnn_image *result = &staged->layout;
    texel_format format = target_format(base->context, result->channels, result->sample);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, staged->name);
    glPixelStorei(GL_PACK_ROW_LENGTH, staged_pitch(result));
    glReadPixels(0, 0, result->width, result->height, format.components, format.type,
                 result->pixels);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void destroy(technique *base)
{
    buffer_free(&((fragment *)base)->maps);
    free(base);
}

technique *fragment_create(const gl_context *context, shader_cache *shaders, srcnn_error *error)
{
    fragment *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->base = (technique){.load = load,
                             .unload = unload,
                             .prepare = prepare,
                             .upload = upload,
                             .draw = draw,
                             .download = download,
                             .destroy = destroy,
                             .context = context,
                             .shaders = shaders};
    GLuint vertices, framebuffer;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glDisable(GL_DITHER);
    return &self->base;
}
