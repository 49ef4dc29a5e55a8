/* Any network, at one dispatch for each step: see shaders/convolve.comp and combine.comp. */
#include "base/text.h"
#include "engine/gl/dispatch.h"
#include "engine/gl/weights.h"

#include <math.h>

enum { MOST_LINES = 4, GROUP = 16 }; /* a thread's, and the threads along a group's side */
enum { SHARED_BYTES = 32768 };       /* what OpenGL promises */

static int rows_for(const step *work, const gl_context *context)
{
    return work->method == WINOGRAD || !context->many_registers ? 2 : MOST_LINES;
}

static shader_recipe recipe_for(const schedule *order, const weight_block *block,
                                const gl_context *context)
{
    const step *work = block->work;
    bool convolves = work->node.op == CONVOLVE;
    shader_recipe recipe =
        step_recipe(convolves ? "convolve.comp" : "combine.comp", work, &work->node.ending);
    recipe_define(&recipe, "GROUP", GROUP);
    recipe_define(&recipe, "OPERANDS", work->node.operand_count);
    if (convolves) {
        recipe_define(&recipe, "PAIRED", work->method == WINOGRAD);
        recipe_define(&recipe, "ROWS", rows_for(work, context));
        recipe_define(&recipe, "PREFETCHES", context->many_registers);
        recipe_define(&recipe, "STAGED", weight_block_bytes(block) <= SHARED_BYTES);
        recipe_define(&recipe, "INPUTS", block->inputs.count);
        recipe_define(&recipe, "SHIFT", operand_offset(work, operand_of(order, work, 0)) % 4);
        /* NVIDIA ignores `#pragma unroll`, and arrays in a rolled loop leave the registers. */
        TEXT_APPEND(recipe.constants, "#pragma optionNV(unroll all)\n");
    }
    return recipe;
}

static bool load_step(compute_program *self, const technique *owner, int index, srcnn_error *error)
{
    const step *work = &self->order.steps[index];
    weight_block block = {.work = work, .components = 1, .inputs.count = work->node.inputs};
    buffer packed = {0};
    bool done = true;
    for (int i = 0; done && i < quartets_of(work->node.outputs); i++) {
        block.targets = (span){i, 1};
        done = weight_block_pack(&block, &packed, error);
    }
    self->kernels[index].weights = storage_with(packed.data, packed.size);
    self->kernels[index].rows = rows_for(work, owner->context);
    buffer_free(&packed);
    shader_recipe recipe = recipe_for(&self->order, &block, owner->context);
    return done && shader_get(owner->shaders, &recipe, &self->kernels[index].shader, error);
}

/* As large as one buffer allows, with no more than two such in all. Twice as wide as high, like the
 * bands. Smaller tiles would lose more to their margins than they gain by overlapping transfers. */
static tile_limits limits_for(const network *net, const schedule *order, const gl_context *context)
{
    const double most_bytes = fmin((double)context->storage_block_size, 1 << 28);
    int cell = network_cell(net), margins = 2 * plan_margin(net) * net->scale / cell;
    int channels = max_int(schedule_widest(order) + 1, schedule_channels(order) / 2);
    double pixels = most_bytes / sizeof(float) / max_int(channels, 4 * cell * cell);
    int height = (int)sqrt(pixels / 2);
    return (tile_limits){.width = max_int(2 * height - margins, 16) * cell,
                         .height = max_int(height - margins, 16) * cell,
                         .wanted_count = 1};
}

static bool load(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error)
{
    self->base.limits = limits_for(net, &self->order, owner->context);
    for (int i = 1; i < self->order.count; i++)
        if (!load_step(self, owner, i, error))
            return false;
    return true;
}

static plane_size plane_for(const tile *part)
{
    rect input = tile_area(part, part->network->reach);
    return (plane_size){round_up(input.width, 4), input.height};
}

/* The last threads read on past their planes' end, for pixels that nobody uses. */
static size_t buffer_bytes(const compute_program *self, plane_size plane, int index)
{
    size_t rows = (size_t)plane.height * self->order.buffer_channels[index] + MOST_LINES;
    return sizeof(float) * (rows * plane.width + MAX_KERNEL + 4);
}

static void dispatch_convolution(const compute_kernel *kernel, const step *work, plane_size plane,
                                 rect area, pacer *pace)
{
    set_pair(kernel->shader, "plane_size", plane.width / 4, plane.height);
    set_pair(kernel->shader, "output_size", divide_up(area.width, 4), area.height);
    int group_rows = divide_up(area.height, GROUP * kernel->rows);
    double multiply_adds = (double)node_weight_count(&work->node) * area.width * area.height;
    for (span slice = {0}; pacer_next(pace, &slice, group_rows, multiply_adds);) {
        set_int(kernel->shader, "first_group_row", slice.first);
        dispatch(quartets_of(work->node.outputs), divide_up(area.width, 4 * GROUP), slice.count);
    }
}

static void dispatch_elementwise(GLuint shader, const step *work, plane_size plane, rect area)
{
    set_pair(shader, "plane_size", plane.width, plane.height);
    set_pair(shader, "output_size", area.width, area.height);
    dispatch(divide_up(area.width, GROUP), divide_up(area.height, GROUP),
             quartets_of(work->node.outputs));
}

static GLuint run(const compute_program *self, const tile *part, const storage *working,
                  pacer *pace)
{
    const schedule *order = &self->order;
    for (int i = 1; i < order->count; i++) {
        const step *work = &order->steps[i];
        GLuint shader = self->kernels[i].shader;
        use_step_shader(shader, order, work, &work->node.ending, part);
        set_int(shader, "output_count", work->node.outputs);
        for (int j = 0; j < work->node.operand_count; j++)
            bind_storage(j == 0 ? BIND_INPUT : BIND_SECOND_INPUT,
                         working[operand_of(order, work, j)->buffer].name);
        bind_storage(BIND_OUTPUT, working[work->buffer].name);
        bind_storage(BIND_WEIGHTS, self->kernels[i].weights);
        rect area = tile_area(part, work->margin);
        if (work->node.op == CONVOLVE)
            dispatch_convolution(&self->kernels[i], work, plane_for(part), area, pace);
        else
            dispatch_elementwise(shader, work, plane_for(part), area);
    }
    return working[schedule_output(order)->buffer].name;
}

const step_runner step_by_step = {
    .load = load, .plane_for = plane_for, .buffer_bytes = buffer_bytes, .run = run};
