/* The OpenGL 4.3 technique: compute shaders over storage buffers. */
#include "base/numbers.h"
#include "base/text.h"
#include "engine/gl/dispatch.h"
#include "engine/gpu/runs.h"

#include <stdlib.h>

typedef struct compute {
    technique base;
    storage source, result;
    buffer working; /* a storage for each buffer of the largest schedule so far */
    GLuint input_shader, finish_shader;
} compute;

static bool load(technique *self, const network *net, program **loaded, srcnn_error *error)
{
    compute_program *made = allocate(1, sizeof *made, error);
    if (!made)
        return false;
    *loaded = &made->base;
    made->runner =
        network_is_srcnn915(net) && self->context->many_registers ? &fused_srcnn915 : &step_by_step;
    if (!schedule_make(&made->order, net, (rewrites){.winograd = true}, error))
        return false;
    made->kernels = allocate((size_t)made->order.count, sizeof(compute_kernel), error);
    return made->kernels && made->runner->load(made, self, net, error);
}

static void unload(program *loaded, bool has_context)
{
    compute_program *self = (compute_program *)loaded;
    for (int i = 0; has_context && self->kernels && i < self->order.count; i++)
        glDeleteBuffers(1, &self->kernels[i].weights);
    free(self->kernels);
    schedule_free(&self->order);
    free(self);
}

/* It is not cleared, which takes NVIDIA's driver longer than a photograph does. So a kernel may
 * read what nothing has written only for pixels that nobody uses. */
static void reserve(storage *self, size_t size)
{
    if (size <= self->capacity)
        return;
    if (!self->name)
        glGenBuffers(1, &self->name);
    self->capacity = size;
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, self->name);
    glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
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
    const compute_program *steps = (const compute_program *)loaded;
    storage *working =
        grow_list(&self->working, steps->order.buffer_count * sizeof(storage), error);
    if (!working)
        return false;
    plane_size plane = steps->runner->plane_for(part);
    for (int i = 0; i < steps->order.buffer_count; i++)
        reserve(&working[i], steps->runner->buffer_bytes(steps, plane, i));
    reserve(&self->source, staged_bytes(&part->source));
    reserve(&self->result, staged_bytes(&part->result));

    shader_recipe input = run_recipe("input.comp", part);
    shader_recipe finish = run_recipe("finish.comp", part);
    finish.preludes[2] = "finish_run.glsl";
    recipe_define(&finish, "RESULT_BITS", 8 * (int)sample_bytes(part->result.sample));
    TEXT_APPEND(finish.constants, "%s", steps->finish.constants);
    return shader_get(base->shaders, &input, &self->input_shader, error) &&
           shader_get(base->shaders, &finish, &self->finish_shader, error);
}

static void copy_buffer(GLuint from, GLuint to, size_t size)
{
    glBindBuffer(GL_COPY_READ_BUFFER, from);
    glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, (GLsizeiptr)size);
}

static void upload(technique *base, const pixel_buffer *staged)
{
    copy_buffer(staged->name, ((compute *)base)->source.name, staged_bytes(&staged->layout));
}

static void download(technique *base, const pixel_buffer *staged)
{
    copy_buffer(((compute *)base)->result.name, staged->name, staged_bytes(&staged->layout));
}

static void use_shader(GLuint shader, const tile *part)
{
    glUseProgram(shader);
    set_pair(shader, "source_size", part->source.width, part->source.height);
    set_int(shader, "source_pitch", staged_pitch(&part->source));
}

static void draw(technique *base, const program *loaded, const tile *part)
{
    const compute *self = (const compute *)base;
    const compute_program *steps = (const compute_program *)loaded;
    const storage *working = (const storage *)self->working.data;
    plane_size plane = steps->runner->plane_for(part);
    rect input = tile_area(part, part->network->reach);

    bind_storage(BIND_SOURCE, self->source.name);
    use_shader(self->input_shader, part);
    set_pair(self->input_shader, "origin", input.x, input.y);
    set_pair(self->input_shader, "plane_size", plane.width, plane.height);
    bind_storage(BIND_OUTPUT, working[0].name);
    dispatch(divide_up(plane.width, RUN), plane.height, 1);

    GLuint outputs = steps->runner->run(steps, part, working, &base->pace);

    use_shader(self->finish_shader, part);
    set_pair(self->finish_shader, "origin", part->output.x, part->output.y);
    set_pair(self->finish_shader, "plane_size", plane.width, plane.height);
    set_int(self->finish_shader, "width", part->output.width);
    set_int(self->finish_shader, "pitch", staged_pitch(&part->result));
    glUniform1f(glGetUniformLocation(self->finish_shader, "bias"), steps->finish_bias);
    bind_storage(BIND_INPUT, outputs);
    bind_storage(BIND_OUTPUT, self->result.name);
    group_count groups = finishing_groups(part);
    dispatch(groups.across, groups.down, 1);
}

static void destroy(technique *base)
{
    buffer_free(&((compute *)base)->working);
    free(base);
}

technique *compute_create(const gl_context *context, shader_cache *shaders, srcnn_error *error)
{
    compute *self = allocate(1, sizeof *self, error);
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
    return &self->base;
}
