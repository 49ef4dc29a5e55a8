/* The OpenGL 4.3 technique: compute shaders over storage buffers. */
#include "base/numbers.h"
#include "engine/gl/dispatch.h"
#include "engine/gl/staging.h"

enum { RUN = 256 }; /* pixels of a row that one group begins or finishes */

enum { SOURCE, WORKING, OTHER_WORKING, RESULT, BUFFER_COUNT };

typedef struct compute {
    technique base;
    GLuint buffers[BUFFER_COUNT];
    size_t capacities[BUFFER_COUNT];
    GLuint luma_shader, finish_shader;
} compute;

static bool load(technique *self, const network *net, program **loaded, srcnn_error *error)
{
    compute_program *made = allocate(1, sizeof *made, error);
    if (!made)
        return false;
    *loaded = &made->base;
    made->runner = is_srcnn915(net) ? &fused_srcnn915 : &layer_by_layer;
    return made->runner->load(made, self, net, error);
}

static void unload(program *loaded)
{
    glDeleteBuffers(MAX_LAYERS, ((compute_program *)loaded)->weights);
}

static void reserve(compute *self, int index, size_t size)
{
    if (size <= self->capacities[index])
        return;
    self->capacities[index] = size;
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, self->buffers[index]);
    glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
    glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
}

static shader_recipe run_recipe(const char *file, const tile *part)
{
    shader_recipe recipe = picture_recipe(file, part->network, &part->source);
    recipe_define(&recipe, "RUN", RUN);
    recipe_define(&recipe, "SOURCE_BITS", 8 * (int)sample_bytes(part->source.sample));
    return recipe;
}

static bool prepare(technique *base, const program *loaded, const tile *part, srcnn_error *error)
{
    compute *self = (compute *)base;
    const compute_program *layers = (const compute_program *)loaded;
    plane_layout plane = layers->runner->lay_out(part);
    reserve(self, SOURCE, staged_bytes(&part->source));
    reserve(self, WORKING, plane.bytes[0]);
    reserve(self, OTHER_WORKING, plane.bytes[1]);
    reserve(self, RESULT, staged_bytes(&part->result));

    shader_recipe luma = run_recipe("luma.comp", part);
    shader_recipe finish = run_recipe("finish.comp", part);
    recipe_define(&finish, "RESULT_BITS", 8 * (int)sample_bytes(part->result.sample));
    recipe_append(&finish, "%s", layers->finish.constants);
    return shader_get(base->shaders, &luma, &self->luma_shader, error) &&
           shader_get(base->shaders, &finish, &self->finish_shader, error);
}

static void copy_buffer(GLuint from, GLuint to, size_t size)
{
    glBindBuffer(GL_COPY_READ_BUFFER, from);
    glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, (GLsizeiptr)size);
}

static void upload(technique *base, const tile *part, GLuint staged)
{
    copy_buffer(staged, ((compute *)base)->buffers[SOURCE], staged_bytes(&part->source));
}

static void download(technique *base, const tile *part, GLuint staged)
{
    copy_buffer(((compute *)base)->buffers[RESULT], staged, staged_bytes(&part->result));
}

static void use_shader(GLuint shader, const tile *part)
{
    glUseProgram(shader);
    set_pair(shader, "source_size", part->source.width, part->source.height);
    set_int(shader, "source_pitch", staged_pitch(&part->source));
}

static void dispatch_pixels(int width, int height)
{
    dispatch(divide_up(width, RUN), height, 1);
}

static void draw(technique *base, const program *loaded, const tile *part)
{
    const compute *self = (const compute *)base;
    const compute_program *layers = (const compute_program *)loaded;
    plane_layout plane = layers->runner->lay_out(part);

    bind_storage(BIND_SOURCE, self->buffers[SOURCE]);
    use_shader(self->luma_shader, part);
    set_pair(self->luma_shader, "origin", part->input.x, part->input.y);
    set_pair(self->luma_shader, "plane_size", plane.width, plane.height);
    bind_storage(BIND_OUTPUT, self->buffers[WORKING]);
    dispatch_pixels(plane.width, plane.height);

    GLuint outputs = layers->runner->run(layers, part, &self->buffers[WORKING]);

    use_shader(self->finish_shader, part);
    set_pair(self->finish_shader, "origin", part->output.x, part->output.y);
    set_pair(self->finish_shader, "plane_size", plane.width, plane.height);
    set_int(self->finish_shader, "width", part->output.width);
    set_int(self->finish_shader, "pitch", staged_pitch(&part->result));
    glUniform1f(glGetUniformLocation(self->finish_shader, "bias"), layers->finish_bias);
    bind_storage(BIND_INPUT, outputs);
    bind_storage(BIND_OUTPUT, self->buffers[RESULT]);
    dispatch_pixels(part->output.width, part->output.height);
}

technique *compute_create(const gl_context *context, shader_cache *shaders, srcnn_error *error)
{
    compute *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->base = (technique){load, unload, prepare, upload, draw, download, context, shaders};
    glGenBuffers(BUFFER_COUNT, self->buffers);
    return &self->base;
}
