/* Any network, at one launch for each step: see convolve.comp, combine.comp and unfold.comp. */
#include "base/numbers.h"
#include "engine/vulkan/centres.h"
#include "engine/vulkan/method.h"
#include "engine/vulkan/weights.h"

#include <stdlib.h>

enum { SLAB_BYTES = PIECES * PIECE_BYTES }; /* for a pixel */
enum { HIGH_BY_HIGH, LOW_BY_HIGH, HIGH_BY_LOW, UNFOLDED_PARTS };

static int slabs_of(int channels)
{
    return divide_up(channels, SLAB);
}

static bool reads_input(const node *work)
{
    return work->operands[0] == 0 || work->operands[work->operand_count - 1] == 0;
}

static int unfolded_slabs(const schedule *order, const node *reader)
{
    return slabs_of(UNFOLDED_PARTS * reader->kernel * order->steps[0].node.outputs);
}

static void pack_plain(const card *gpu, const node *conv, uint16_t *matrices)
{
    int side = conv->kernel, inputs = slabs_of(conv->inputs) * SLAB;
    for (int output = 0; output < conv->outputs; output++)
        for (int input = 0; input < conv->inputs; input++)
            for (int tap = 0; tap < side * side; tap++)
                matrices[weight_place(gpu, output, input, inputs, tap, side * side)] =
                    half_from(node_weight(conv, output, input, tap % side, tap / side));
}

static void pack_unfolded(const card *gpu, const node *conv, uint16_t *matrices)
{
    int samples = conv->kernel * conv->inputs, inputs = slabs_of(UNFOLDED_PARTS * samples) * SLAB;
    for (int output = 0; output < conv->outputs; output++) {
        for (int input = 0; input < UNFOLDED_PARTS * samples; input++) {
            int colour = input % conv->inputs, x = input % samples / conv->inputs;
            for (int y = 0; y < conv->kernel; y++) {
                float weight = node_weight(conv, output, colour, y, x);
                matrices[weight_place(gpu, output, input, inputs, y, conv->kernel)] =
                    half_from(input / samples == HIGH_BY_LOW ? low_part(weight) : weight);
            }
        }
    }
}

static convolution_size size_of(const schedule *order, const step *conv)
{
    const node *work = &conv->node;
    const step *tail = tail_of(order, conv);
    bool unfolded = reads_input(work);
    return (convolution_size){.kernel = work->kernel,
                              .taps_across = unfolded ? 1 : work->kernel,
                              .input_slabs =
                                  unfolded ? unfolded_slabs(order, work) : slabs_of(work->inputs),
                              .output_slabs = slabs_of(work->outputs),
                              .tail_slabs = tail ? slabs_of(tail->node.outputs) : 0};
}

static size_t half_count(const schedule *order, const step *work)
{
    if (!work || work->node.op != CONVOLVE)
        return 0;
    convolution_size size = size_of(order, work);
    return (size_t)size.kernel * size.taps_across * size.input_slabs * SLAB * size.output_slabs *
           SLAB;
}

/* `centres` is NULL, or has those of every step. */
static void pack_channels(const node *work, int index, const channel_values *centres,
                          stored_weights *stored, int first)
{
    for (int i = 0; i < work->outputs; i++) {
        stored->constants[first + i] = work->constants ? work->constants[i] : 0;
        stored->slopes[first + i] = work->ending.slopes ? work->ending.slopes[i] : 0;
        if (centres) {
            stored->constants[first + i] = centred_bias(work, &centres[work->operands[0]], i);
            stored->centres[first + i] = centres[index].of[i];
        }
    }
}

/* With its tail, if it has one. */
static bool pack_step(matrix_network *self, int index, const channel_values *centres,
                      buffer *weights, srcnn_error *error)
{
    const schedule *order = &self->order;
    const step *head = &order->steps[index], *tail = tail_of(order, head);
    size_t own_halves = half_count(order, head);
    self->weights_offsets[index] = weights->size;
    stored_weights *added = weights_append(weights, own_halves + half_count(order, tail), error);
    if (!added)
        return false;
    pack_channels(&head->node, index, centres, added, 0);
    if (head->node.op != CONVOLVE)
        return true;
    if (reads_input(&head->node))
        pack_unfolded(self->gpu, &head->node, added->matrices);
    else
        pack_plain(self->gpu, &head->node, added->matrices);
    if (tail) {
        pack_channels(&tail->node, index + 1, centres, added, slabs_of(head->node.outputs) * SLAB);
        pack_plain(self->gpu, &tail->node, added->matrices + own_halves);
    }
    return true;
}

/* A chain's steps are its nodes. */
static bool pack(matrix_network *self, const network *net, buffer *weights, srcnn_error *error)
{
    self->is_centred = can_be_centred(net);
    channel_values *centres = self->is_centred ? find_centres(net, error) : NULL;
    bool done = centres || !self->is_centred;
    for (int i = 1; done && i < self->order.count; i++)
        if (!self->order.steps[i].is_tail)
            done = pack_step(self, i, centres, weights, error);
    free(centres);
    return done;
}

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
    return operand->zeroed ? tile_inside(part, operand->margin)
                           : (rect){0, 0, area.width, area.height};
}

static launch convolution_launch(const matrix_network *self, const step *conv, const tile *part)
{
    shader_constants shape =
        convolution_shape(self->gpu, self->limits, size_of(&self->order, conv));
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
    launch made = work->node.op == CONVOLVE ? convolution_launch(self, work, part)
                                            : elementwise_launch(work, part);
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
    .pack = pack, .count_bytes_a_pixel = count_bytes_a_pixel, .list_launches = list_launches};
