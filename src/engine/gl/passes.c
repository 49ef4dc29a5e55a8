#include "engine/gl/passes.h"

#include <string.h>

/* Some drivers offer far more, but are slow with it. */
enum { MAX_BLOCK_BYTES = 65536 };

/* Targets come first: each one more saves fetching every input again. */
static layer_block largest_block(const layer *conv, bool reads_luma, const gl_context *context)
{
    size_t room = (size_t)min_int(context->uniform_block_size, MAX_BLOCK_BYTES);
    int targets =
        min_int(planes_of(conv->outputs), min_int(context->draw_buffers, MAX_PASS_TARGETS));
    int inputs = min_int(planes_of(conv->inputs), min_int(context->texture_units, MAX_PASS_INPUTS));
    if (!context->hardware) { /* llvmpipe takes many seconds to compile a large pass */
        inputs = min_int(inputs, 2);
        targets = min_int(targets, 2);
    }
    layer_block block = {conv, .scalar_inputs = reads_luma, .inputs = {0, inputs},
                         .targets = {0, targets}};
    while (layer_block_bytes(&block) > room && block.inputs.count > 1)
        block.inputs.count--;
    while (layer_block_bytes(&block) > room && block.targets.count > 1)
        block.targets.count--;
    return block;
}

static void define_list(shader_recipe *recipe, const char *name, int count)
{
    recipe_append(recipe, "#define %s(f)", name);
    for (int i = 0; i < count; i++)
        recipe_append(recipe, " f(%d)", i);
    recipe_append(recipe, "\n");
}

static bool get_shader(shader_cache *shaders, const char *file, const layer_block *block,
                       GLuint *shader, srcnn_error *error)
{
    shader_recipe recipe = {.file = file};
    recipe_define(&recipe, "KERNEL", block->conv->kernel);
    recipe_define(&recipe, "READS_LUMA", block->scalar_inputs);
    recipe_define(&recipe, "INPUTS", block->inputs.count);
    recipe_define(&recipe, "TARGETS", block->targets.count);
    define_list(&recipe, "EACH_INPUT", block->inputs.count);
    define_list(&recipe, "EACH_TARGET", block->targets.count);
    if (!shader_get(shaders, &recipe, shader, error))
        return false;
    GLint units[MAX_PASS_INPUTS];
    for (int i = 0; i < MAX_PASS_INPUTS; i++)
        units[i] = i;
    glUseProgram(*shader);
    glUniform1iv(glGetUniformLocation(*shader, "maps"), block->inputs.count, units);
    return true;
}

static bool pad_to_multiple(buffer *bytes, size_t multiple, srcnn_error *error)
{
    size_t missing = (multiple - bytes->size % multiple) % multiple;
    void *padding = buffer_extend(bytes, missing, error);
    if (padding)
        memset(padding, 0, missing);
    return padding != NULL;
}

typedef struct builder {
    const gl_context *context;
    shader_cache *shaders;
    buffer *passes, *weights;
    int turn;
} builder;

/* Its uniform block is the weights from `offset` on. */
static bool add_pass(const builder *self, const char *file, const layer_block *block,
                     int layer_index, size_t offset, srcnn_error *error)
{
    pass made = {self->turn,     layer_index,      block->inputs,
                 block->targets, .offset = offset, .size = self->weights->size - offset};
    return get_shader(self->shaders, file, block, &made.shader, error) &&
           pad_to_multiple(self->weights, (size_t)self->context->uniform_alignment, error) &&
           buffer_append(self->passes, &made, sizeof made, error);
}

static bool add_convolution(builder *self, const layer *conv, int layer_index, srcnn_error *error)
{
    const layer_block largest = largest_block(conv, self->turn == 0, self->context);
    int inputs = planes_of(conv->inputs), targets = planes_of(conv->outputs);
    for (int target = 0; target < targets; target += largest.targets.count) {
        for (int input = 0; input < inputs; input += largest.inputs.count) {
            layer_block block = largest;
            block.inputs = (span){input, min_int(largest.inputs.count, inputs - input)};
            block.targets = (span){target, min_int(largest.targets.count, targets - target)};
            size_t offset = self->weights->size;
            if (!layer_block_pack(&block, self->weights, error) ||
                !add_pass(self, "convolve.frag", &block, layer_index, offset, error))
                return false;
        }
    }
    self->turn++;
    return true;
}

/* See shaders/gather.frag. */
static bool add_single_output(builder *self, const layer *conv, int layer_index, srcnn_error *error)
{
    layer shares;
    bool added = layer_shares(conv, &shares, error) &&
                 add_convolution(self, &shares, layer_index - 1, error);
    layer_free(&shares);

    const float bias[4] = {conv->biases[0]};
    layer_block gather = {conv, .inputs = {0, planes_of(shares.outputs)}, .targets = {0, 1}};
    size_t offset = self->weights->size;
    added = added && buffer_append(self->weights, bias, sizeof bias, error) &&
            add_pass(self, "gather.frag", &gather, layer_index, offset, error);
    self->turn++;
    return added;
}

bool passes_make(const network *net, const gl_context *context, shader_cache *shaders,
                 buffer *passes, buffer *weights, srcnn_error *error)
{
    builder self = {context, shaders, passes, weights, 0};
    for (int index = 0; index < net->layer_count; index++) {
        const layer *conv = &net->layers[index];
        /* 7x7 shares are the most that 16 texture units hold. */
        bool single = sharing_pays(conv) && conv->kernel <= 7;
        if (!(single ? add_single_output : add_convolution)(&self, conv, index, error))
            return false;
    }
    return true;
}
