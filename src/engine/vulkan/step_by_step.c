/* Any network, at one launch for each step: see convolve.comp, combine.comp and unfold.comp. */
#include "engine/vulkan/step_weights.h"

enum { SLAB_BYTES = PIECES * PIECE_BYTES }; /* for a pixel */

static void count_bytes_a_pixel(const matrix_network *self, int *largest, int *total)
{
    const schedule *order = &self->order;
    int input_slabs = 0;
    for (int i = 1; i < order->count; i++)
        if (reads_input(&order->steps[i].node))
            input_slabs = max_int(input_slabs, unfolded_slabs(order, &order->steps[i].node));
    *largest = max_int(input_slabs, slabs_of(schedule_widest(order))) * SLAB_BYTES;
    *total = input_slabs * SLAB_BYTES;
    for (int i = 1; i < order->buffer_count; i++)
        *total += slabs_of(order->buffer_channels[i]) * SLAB_BYTES;
}

/* The input is made anew for each step that reads it, with just the margin that that step needs. */
static launch unfolding_for(const schedule *order, const step *reader, const tile *part)
{
    int kernel = reader->node.kernel;
    rect area = tile_area(part, reader->margin + kernel / 2);
    area.width -= kernel - 1;
    launch unfold = input_launch("unfold.spv", part, area);
    unfold.constants.kernel = kernel;
    unfold.constants.input_slabs = unfolded_slabs(order, &reader->node);
    unfold.groups[0] = divide_up(area.width, RUN - (kernel - 1));
    return unfold;
}

static int offset_into(const schedule *order, const step *reader, int index)
{
    const step *operand = operand_of(order, reader, index);
    return operand == order->steps ? 0 : operand_offset(reader, operand);
}

static rect readable_part(const schedule *order, const step *conv, const tile *part)
{
    if (reads_input(&conv->node)) {
        pair size = unfolding_for(order, conv, part).parameters.size;
        return (rect){0, 0, size.x, size.y};
    }
    const step *operand = operand_of(order, conv, 0);
    rect area = tile_area(part, operand->margin);
    if (operand->zeroed)
        return tile_inside(part, operand->margin);
    return (rect){0, 0, area.width, area.height};
}

static launch convolution_launch(const matrix_network *self, const step *conv, const tile *part)
{
    shader_constants shape =
        convolution_shape(self->gpu, self->limits, size_of_convolution(&self->order, conv));
    rect area = tile_area(part, conv->margin), inside = readable_part(&self->order, conv, part);
    int deep = slabs_of(conv->node.outputs) / shape.teams;
    int across = divide_up(area.width, shape.strips * shape.m);
    int rows = strip_rows_for(self->gpu, self->limits, &shape, deep * across, area.height);
    return (launch){.shader = "convolve.spv",
                    .constants = shape,
                    .parameters = {.inside = {{inside.x, inside.y},
                                              {inside.x + inside.width, inside.y + inside.height}},
                                   .strip_rows = rows},
                    .groups = {deep, across, divide_up(area.height, rows)}};
}

static launch elementwise_launch(const step *work, const tile *part)
{
    rect area = tile_area(part, work->margin);
    return (launch){.shader = "combine.spv",
                    .constants = {.multiplies = work->node.op == MULTIPLY,
                                  .operands = work->node.operand_count},
                    .groups = {divide_up(area.width * (SLAB / 4), RUN), area.height,
                               slabs_of(work->node.outputs)}};
}

/* The step whose value a launch stores. */
static const step *last_of_launch(const schedule *order, const step *head)
{
    return tail_of(order, head) ? tail_of(order, head) : head;
}

static launch step_launch(const matrix_network *self, int index, const tile *part)
{
    const schedule *order = &self->order;
    const step *work = &order->steps[index];
    const ending *end = &work->node.ending;
    int last = work->node.operand_count - 1;
    rect area = tile_area(part, work->margin);
    launch made;
    if (work->node.op == CONVOLVE)
        made = convolution_launch(self, work, part);
    else
        made = elementwise_launch(work, part);
    made.constants.curve = end->curve;
    made.constants.sloped = end->slopes != NULL;
    made.constants.centred = self->is_centred && work != schedule_output(order);
    made.parameters.bounds[0] = end->low;
    made.parameters.bounds[1] = end->high;
    made.parameters.size = (pair){area.width, area.height};
    made.parameters.offsets = (pair){offset_into(order, work, 0), offset_into(order, work, last)};
    made.inputs[0] = FIRST_MAPS + operand_of(order, work, 0)->buffer;
    made.inputs[1] = FIRST_MAPS + operand_of(order, work, last)->buffer;
    made.output = FIRST_MAPS + last_of_launch(order, work)->buffer;
    made.weights_offset = self->weights_offsets[index];
    return made;
}

/* All slabs of a tile have one size, which leaves room for whole matrices at the end of a row. */
static bool append(buffer *launches, launch next, const tile *part, int slabs, srcnn_error *error)
{
    rect widest = tile_area(part, part->network->reach);
    next.parameters.map_pitch = round_up(widest.width, SLAB);
    next.parameters.map_rows = widest.height;
    if (next.output != RESULT_BUFFER)
        next.output_bytes = (size_t)next.parameters.map_pitch * widest.height * slabs * SLAB_BYTES;
    return buffer_append(launches, &next, sizeof next, error);
}

static bool list_launches(const matrix_network *self, const tile *part, buffer *launches,
                          srcnn_error *error)
{
    const schedule *order = &self->order;
    for (int i = 1; i < order->count; i++) {
        const step *work = &order->steps[i];
        if (work->is_tail)
            continue;
        if (reads_input(&work->node) && !append(launches, unfolding_for(order, work, part), part,
                                                unfolded_slabs(order, &work->node), error))
            return false;
        int slabs = slabs_of(last_of_launch(order, work)->node.outputs);
        if (!append(launches, step_launch(self, i, part), part, slabs, error))
            return false;
    }
    launch finish = finish_launch(part, FIRST_MAPS + schedule_output(order)->buffer);
    return append(launches, finish, part, 0, error);
}

const method matrix_step_by_step = {
    .pack = pack_steps, .count_bytes_a_pixel = count_bytes_a_pixel, .list_launches = list_launches};
