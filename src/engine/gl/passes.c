#include "engine/gl/passes.h"

#include "base/text.h"

#include <assert.h>

/* Some drivers offer far more, but are slow with it. */
enum { MAX_BLOCK_BYTES = 65536 };

/* 7x7 shares are the most that 16 texture units hold. */
const rewrites pass_rewrites = {.largest_gather = 7};

typedef struct builder {
    const schedule *order;
    const gl_context *context;
    shader_cache *shaders;
    buffer *passes, *weights;
} builder;

static int maps_before(const schedule *order, int buffer_index)
{
    int count = LUMA_MAP + 1;
    for (int i = 0; i < buffer_index; i++)
        count += quartets_of(order->buffer_channels[i]);
    return count;
}

int first_map(const schedule *order, const step *work)
{
    bool is_luma = work->node.op == TAKE_INPUT && work->node.outputs == 1;
    return is_luma ? LUMA_MAP : maps_before(order, work->buffer);
}

/* Unfinished sums have the maps after all buffers'. */
static int first_spare_map(const schedule *order)
{
    return maps_before(order, order->buffer_count);
}

int map_count(const schedule *order)
{
    return first_spare_map(order) + MAX_PASS_TARGETS;
}

static int most_inputs(const gl_context *context)
{
    return min_int(context->texture_units, MAX_PASS_INPUTS);
}

static int most_targets(const gl_context *context)
{
    return min_int(context->draw_buffers, MAX_PASS_TARGETS);
}

/* Targets come first: each one more saves fetching every input again. */
static weight_block largest_block(const step *work, const gl_context *context)
{
    size_t room = (size_t)min_int(context->uniform_block_size, MAX_BLOCK_BYTES);
    int all_inputs = quartets_of(work->node.inputs);
    weight_block block = {.work = work,
                          .components = min_int(work->node.inputs, 4),
                          .inputs.count = min_int(all_inputs, most_inputs(context)),
                          .targets.count =
                              min_int(quartets_of(work->node.outputs), most_targets(context))};
    if (!context->hardware) { /* llvmpipe takes many seconds to compile a large pass */
        block.inputs.count = min_int(block.inputs.count, work->node.kernel == 1 ? 4 : 2);
        block.targets.count = min_int(block.targets.count, 2);
    } else if (!context->many_registers) { /* each texture takes some, for its address */
        block.inputs.count = min_int(block.inputs.count, 4);
        block.targets.count = min_int(block.targets.count, 4);
    }
    while (weight_block_bytes(&block) > room && block.inputs.count > 1)
        block.inputs.count--;
    while (weight_block_bytes(&block) > room && block.targets.count > 1)
        block.targets.count--;
    if (block.inputs.count < all_inputs) /* the sums so far need units too */
        block.inputs.count =
            min_int(block.inputs.count, most_inputs(context) - block.targets.count);
    return block;
}

static void define_list(shader_recipe *recipe, const char *name, int count)
{
    TEXT_APPEND(recipe->constants, "#define %s(f)", name);
    for (int i = 0; i < count; i++)
        TEXT_APPEND(recipe->constants, " f(%d)", i);
    TEXT_APPEND(recipe->constants, "\n");
}

void set_units(GLuint shader, const char *name, span units)
{
    assert(units.count <= MAX_PASS_INPUTS);
    GLint numbers[MAX_PASS_INPUTS];
    for (int i = 0; i < units.count; i++)
        numbers[i] = units.first + i;
    glUniform1iv(glGetUniformLocation(shader, name), units.count, numbers);
}

static bool get_shader(shader_cache *shaders, const char *file, int components, pass *made,
                       srcnn_error *error)
{
    shader_recipe recipe = step_recipe(file, made->work, &made->ending);
    recipe_define(&recipe, "COMPONENTS", components);
    recipe_define(&recipe, "INPUTS", made->inputs.count);
    recipe_define(&recipe, "TARGETS", made->targets.count);
    recipe_define(&recipe, "HAS_OTHERS", made->others.count > 0);
    define_list(&recipe, "EACH_INPUT", made->inputs.count);
    define_list(&recipe, "EACH_TARGET", made->targets.count);
    if (!shader_get(shaders, &recipe, &made->shader, error))
        return false;
    glUseProgram(made->shader);
    set_units(made->shader, "maps", (span){0, made->inputs.count});
    set_units(made->shader, "others", (span){made->inputs.count, made->others.count});
    return true;
}

static bool pad_to_multiple(buffer *bytes, size_t multiple, srcnn_error *error)
{
    return buffer_append_zeros(bytes, (multiple - bytes->size % multiple) % multiple, error);
}

static bool add_pass(const builder *self, const char *file, const weight_block *block, pass made,
                     srcnn_error *error)
{
    made.work = block->work;
    made.offset = self->weights->size;
    made.size = weight_block_bytes(block);
    return weight_block_pack(block, self->weights, error) &&
           pad_to_multiple(self->weights, (size_t)self->context->uniform_alignment, error) &&
           get_shader(self->shaders, file, block->components, &made, error) &&
           buffer_append(self->passes, &made, sizeof made, error);
}

/* The maps that hold some quartets of a step's value. */
static span maps_of(const builder *self, const step *work, span quartets)
{
    return (span){first_map(self->order, work) + quartets.first, quartets.count};
}

/* The sums go back and forth between their own maps and the spare ones, and end in their own. */
static bool add_sums(const builder *self, weight_block block, srcnn_error *error)
{
    const step *work = block.work, *operand = operand_of(self->order, work, 0);
    int inputs = quartets_of(work->node.inputs), most = block.inputs.count;
    span own = maps_of(self, work, block.targets), so_far = {0};
    span spare = {first_spare_map(self->order), own.count};
    for (int input = 0; input < inputs; input += most) {
        int passes_to_come = (inputs - input - 1) / most;
        block.inputs = (span){input, min_int(most, inputs - input)};
        pass made = {.ending = passes_to_come > 0 ? NO_ENDING : work->node.ending,
                     .inputs = maps_of(self, operand, block.inputs),
                     .targets = passes_to_come % 2 ? spare : own,
                     .others = so_far};
        if (!add_pass(self, "convolve.frag", &block, made, error))
            return false;
        so_far = made.targets;
    }
    return true;
}

static bool add_convolution(const builder *self, const step *work, srcnn_error *error)
{
    weight_block block = largest_block(work, self->context);
    int targets = quartets_of(work->node.outputs), most = block.targets.count;
    for (int target = 0; target < targets; target += most) {
        block.targets = (span){target, min_int(most, targets - target)};
        if (!add_sums(self, block, error))
            return false;
    }
    return true;
}

static bool add_gather(const builder *self, const step *work, srcnn_error *error)
{
    weight_block block = {
        .work = work, .inputs.count = quartets_of(work->node.inputs), .targets.count = 1};
    pass made = {.ending = work->node.ending,
                 .inputs = maps_of(self, operand_of(self->order, work, 0), block.inputs),
                 .targets = maps_of(self, work, block.targets)};
    return add_pass(self, "gather.frag", &block, made, error);
}

static bool add_elementwise(const builder *self, const step *work, srcnn_error *error)
{
    int targets = quartets_of(work->node.outputs), most = most_targets(self->context);
    for (int target = 0; target < targets; target += most) {
        weight_block block = {.work = work, .targets = {target, min_int(most, targets - target)}};
        pass made = {.ending = work->node.ending,
                     .inputs = maps_of(self, operand_of(self->order, work, 0), block.targets),
                     .targets = maps_of(self, work, block.targets)};
        if (work->node.operand_count == 2)
            made.others = maps_of(self, operand_of(self->order, work, 1), block.targets);
        if (!add_pass(self, "combine.frag", &block, made, error))
            return false;
    }
    return true;
}

static bool add_step(const builder *self, const step *work, srcnn_error *error)
{
    if (work->node.op != CONVOLVE)
        return add_elementwise(self, work, error);
    if (work->method == GATHER)
        return add_gather(self, work, error);
    return add_convolution(self, work, error);
}

bool passes_make(const schedule *order, const gl_context *context, shader_cache *shaders,
                 buffer *passes, buffer *weights, srcnn_error *error)
{
    builder self = {.order = order,
                    .context = context,
                    .shaders = shaders,
                    .passes = passes,
                    .weights = weights};
    for (int i = 1; i < order->count; i++)
        if (!add_step(&self, &order->steps[i], error))
            return false;
    return true;
}
