/* The OpenGL 3.3 technique: every step draws one triangle into textures. */
#include "engine/gl/passes.h"
#include "engine/gl/staging.h"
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
    buffer maps; /* of map_texture, by their numbers */
} fragment;

typedef struct texel_format {
    GLint grey, rgb, target;
    GLenum type;
} texel_format;

static const texel_format formats[] = {
    [SRCNN_U8] = {GL_R8, GL_RGB8, GL_RGBA8, GL_UNSIGNED_BYTE},
    [SRCNN_U16] = {GL_R16, GL_RGB16, GL_RGBA16, GL_UNSIGNED_SHORT},
    [SRCNN_F32] = {GL_R32F, GL_RGB32F, GL_RGBA32F, GL_FLOAT},
};

static GLenum components_of(const srcnn_image *image)
{
    return image->channels == 1 ? GL_RED : GL_RGB;
}

static tile_limits limits_for(const network *net, const schedule *order, const gl_context *context)
{
    const size_t most_bytes = 160000000;
    int side = 512;
    while (sizeof(float) * schedule_channels(order) * side * side > most_bytes)
        side /= 2;
    int largest = context->texture_size - 2 * (net->reach + net->scale);
    side = min_int(side * network_cell(net), min_int(largest, 2048));
    return (tile_limits){side, side, .wanted_count = 1};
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

static void shape_texture(GLuint *texture, GLint format, int width, int height)
{
    if (!*texture)
        glGenTextures(1, texture);
    bind_texture(0, *texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void reserve_maps(const fragment *self, span numbers, rect area)
{
    for (int i = numbers.first; i < numbers.first + numbers.count; i++) {
        map_texture *map = map_at(self, i);
        if (map->width < area.width || map->height < area.height) {
            map->width = max_int(map->width, area.width);
            map->height = max_int(map->height, area.height);
            shape_texture(&map->name, i == LUMA_MAP ? GL_R32F : GL_RGBA32F, map->width,
                          map->height);
        }
    }
}

static bool prepare(technique *base, const program *loaded, const tile *part, srcnn_error *error)
{
    const fragment_program *steps = (const fragment_program *)loaded;
    fragment *self = (fragment *)base;
    const network *net = part->network;
    const srcnn_image *source = &part->source, *result = &part->result;
    const texel_format *format = &formats[source->sample];
    shape_texture(&self->source, source->channels == 1 ? format->grey : format->rgb, source->width,
                  source->height);
    shape_texture(&self->result, formats[result->sample].target, result->width, result->height);
    if (!grow_list(&self->maps, map_count(&steps->order) * sizeof(map_texture), error))
        return false;
    rect largest = tile_area(part, net->reach);
    reserve_maps(self, (span){first_map(&steps->order, steps->order.steps), 1}, largest);
    for (const pass *next = first_pass(steps); next < end_of_passes(steps); next++)
        reserve_maps(self, next->targets, largest);

    shader_recipe input = picture_recipe("input.frag", net, source);
    shader_recipe finish = picture_recipe("finish.frag", net, source);
    return shader_get(base->shaders, &input, &self->input_shader, error) &&
           shader_get(base->shaders, &finish, &self->finish_shader, error);
}

static void upload(technique *base, const tile *part, GLuint staged)
{
    const srcnn_image *source = &part->source;
    bind_texture(0, ((fragment *)base)->source);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, staged);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, staged_pitch(source));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, source->width, source->height, components_of(source),
                    formats[source->sample].type, NULL);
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
    draw_into(self, map_at(self, next->targets.first), next->targets.count, area, next->size / sizeof(float));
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

static void download(technique *base, const tile *part, GLuint staged)
{
    (void)base;
    const srcnn_image *result = &part->result;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, staged);
    glPixelStorei(GL_PACK_ROW_LENGTH, staged_pitch(result));
    glReadPixels(0, 0, result->width, result->height, components_of(result),
                 formats[result->sample].type, NULL);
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
