#include "engine/gl/passes.h"

#include <string.h>

/* Some drivers offer far more, but are slow with it. */
enum { MAX_BLOCK_BYTES = 65536 };

/* Targets come first: each one more saves fetching every input again. */
static layer_block largest_block(const network *net, int index, const gl_context *context)
{
    const layer *conv = &net->layers[index];
    size_t room = (size_t)min_int(context->uniform_block_size, MAX_BLOCK_BYTES);
    int targets =
        min_int(planes_of(conv->outputs), min_int(context->draw_buffers, MAX_PASS_TARGETS));
    int inputs = min_int(planes_of(conv->inputs), min_int(context->texture_units, MAX_PASS_INPUTS));
    layer_block block = {conv, .reads_luma = index == 0, {0, inputs}, {0, targets}};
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

static bool get_shader(shader_cache *shaders, const layer_block *block, GLuint *shader,
                       srcnn_error *error)
{
    shader_recipe recipe = {.file = "convolve.frag"};
    recipe_define(&recipe, "KERNEL", block->conv->kernel);
    recipe_define(&recipe, "READS_LUMA", block->reads_luma);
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

bool passes_make(const network *net, const gl_context *context, shader_cache *shaders,
                 buffer *passes, buffer *weights, srcnn_error *error)
{
    for (int index = 0; index < net->layer_count; index++) {
        const layer_block largest = largest_block(net, index, context);
        int inputs = planes_of(largest.conv->inputs), targets = planes_of(largest.conv->outputs);
        for (int target = 0; target < targets; target += largest.targets.count) {
            for (int input = 0; input < inputs; input += largest.inputs.count) {
                layer_block block = largest;
                block.inputs = (span){input, min_int(largest.inputs.count, inputs - input)};
                block.targets = (span){target, min_int(largest.targets.count, targets - target)};
                pass made = {index, block.inputs, block.targets, .offset = weights->size,
                             .size = layer_block_bytes(&block)};
                if (!get_shader(shaders, &block, &made.shader, error) ||
                    !layer_block_pack(&block, weights, error) ||
                    !pad_to_multiple(weights, (size_t)context->uniform_alignment, error) ||
                    !buffer_append(passes, &made, sizeof made, error))
                    return false;
            }
        }
    }
    return true;
}
