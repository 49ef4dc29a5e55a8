/* The OpenGL 3.3 technique: every step draws one triangle into textures. */
#include "engine/gl/passes.h"
#include "engine/gl/staging.h"
#include "engine/gl/technique.h"

#include <string.h>

enum { MAX_PLANES = MAX_CHANNELS / 4 };

typedef struct fragment_program {
    program base;
    GLuint weights;
    size_t pass_count;
    pass passes[];
} fragment_program;

typedef struct map_texture {
    GLuint name;
    int width, height;
} map_texture;

typedef struct fragment {
    technique base;
    GLuint source, result;
    GLuint luma_shader, finish_shader;
    map_texture luma, maps[2][MAX_PLANES];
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

static tile_limits limits_for(const network *net, const gl_context *context)
{
    int side = network_widest(net) <= 64 ? 512 : 256; /* keeps the maps near 150 MB */
    int largest = context->texture_size - 2 * (network_reach(net) + net->scale);
    side = min_int(side * network_cell(net), min_int(largest, 2048));
    return (tile_limits){side, side, .wanted_count = 1};
}

static bool load(technique *self, const network *net, program **loaded, srcnn_error *error)
{
    buffer passes = {0}, weights = {0};
    fragment_program *made = NULL;
    if (passes_make(net, self->context, self->shaders, &passes, &weights, error))
        made = allocate(1, sizeof *made + passes.size, error);
    if (made) {
        *loaded = &made->base;
        made->base.limits = limits_for(net, self->context);
        made->pass_count = passes.size / sizeof(pass);
        memcpy(made->passes, passes.data, passes.size);
        glGenBuffers(1, &made->weights);
        glBindBuffer(GL_UNIFORM_BUFFER, made->weights);
        glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)weights.size, weights.data, GL_STATIC_DRAW);
    }
    buffer_free(&passes);
    buffer_free(&weights);
    return made != NULL;
}

static void unload(program *loaded)
{
    glDeleteBuffers(1, &((fragment_program *)loaded)->weights);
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

static void reserve_map(map_texture *map, GLint format, rect area)
{
    if (map->width < area.width || map->height < area.height) {
        map->width = max_int(map->width, area.width);
        map->height = max_int(map->height, area.height);
        shape_texture(&map->name, format, map->width, map->height);
    }
}

static bool prepare(technique *base, const program *loaded, const tile *part, srcnn_error *error)
{
    const fragment_program *layers = (const fragment_program *)loaded;
    fragment *self = (fragment *)base;
    const network *net = part->network;
    const srcnn_image *source = &part->source, *result = &part->result;
    const texel_format *format = &formats[source->sample];
    shape_texture(&self->source, source->channels == 1 ? format->grey : format->rgb, source->width,
                  source->height);
    shape_texture(&self->result, formats[result->sample].target, result->width, result->height);
    reserve_map(&self->luma, GL_R32F, part->input);
    for (const pass *step = layers->passes; step < layers->passes + layers->pass_count; step++)
        for (int i = 0; i < step->targets.count; i++)
            reserve_map(&self->maps[(step->turn + 1) % 2][step->targets.first + i], GL_RGBA32F,
                        part->input);

    shader_recipe luma = picture_recipe("luma.frag", net, source);
    shader_recipe finish = picture_recipe("finish.frag", net, source);
    return shader_get(base->shaders, &luma, &self->luma_shader, error) &&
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
static void draw_into(const fragment *self, const map_texture *targets, int count, int width,
                      int height)
{
    GLenum attachments[MAX_PASS_TARGETS];
    for (int i = 0; i < min_int(self->base.context->draw_buffers, MAX_PASS_TARGETS); i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[i], GL_TEXTURE_2D,
                               i < count ? targets[i].name : 0, 0);
    }
    glDrawBuffers(count, attachments);
    glViewport(0, 0, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void use_picture_shader(const fragment *self, GLuint shader, const tile *part, rect area)
{
    glUseProgram(shader);
    bind_texture(0, self->source);
    set_pair(shader, "source_size", part->source.width, part->source.height);
    set_pair(shader, "origin", area.x, area.y);
}

static void draw_pass(const fragment *self, const pass *step, GLuint weights, const tile *part)
{
    glUseProgram(step->shader);
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, weights, (GLintptr)step->offset,
                      (GLsizeiptr)step->size);
    for (int i = 0; i < step->inputs.count; i++)
        bind_texture(i, step->turn == 0 ? self->luma.name
                                        : self->maps[step->turn % 2][step->inputs.first + i].name);
    if (step->inputs.first > 0)
        glEnable(GL_BLEND);
    rect area = tile_layer_output(part, step->layer);
    draw_into(self, &self->maps[(step->turn + 1) % 2][step->targets.first], step->targets.count,
              area.width, area.height);
    glDisable(GL_BLEND);
    glFlush(); /* a submission apiece, for the watchdog */
}

static void draw_result(const fragment *self, const map_texture *outputs, const tile *part)
{
    int cell = network_cell(part->network);
    use_picture_shader(self, self->finish_shader, part, part->output);
    set_int(self->finish_shader, "map", 1);
    for (int plane = 0; plane < planes_of(cell * cell); plane++) {
        bind_texture(1, outputs[plane].name);
        set_int(self->finish_shader, "map_index", plane);
        draw_into(self, &(map_texture){.name = self->result}, 1, part->output.width,
                  part->output.height);
    }
}

static void draw(technique *base, const program *loaded, const tile *part)
{
    const fragment *self = (const fragment *)base;
    const fragment_program *layers = (const fragment_program *)loaded;
    use_picture_shader(self, self->luma_shader, part, part->input);
    draw_into(self, &self->luma, 1, part->input.width, part->input.height);
    for (size_t i = 0; i < layers->pass_count; i++)
        draw_pass(self, &layers->passes[i], layers->weights, part);
    draw_result(self, self->maps[(layers->passes[layers->pass_count - 1].turn + 1) % 2], part);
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

technique *fragment_create(const gl_context *context, shader_cache *shaders, srcnn_error *error)
{
    fragment *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->base = (technique){load, unload, prepare, upload, draw, download, context, shaders};
    GLuint vertices, framebuffer;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBlendFunc(GL_ONE, GL_ONE);
    glDisable(GL_DITHER);
    return &self->base;
}
