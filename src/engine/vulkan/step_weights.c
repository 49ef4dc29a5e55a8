#include "engine/vulkan/step_weights.h"

#include "engine/vulkan/centres.h"
#include "engine/vulkan/weights.h"

#include <stdlib.h>

convolution_size size_of_convolution(const schedule *order, const step *conv)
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

static size_t half_count(const schedule *order, const step *work)
{
    if (!work || work->node.op != CONVOLVE)
        return 0;
    convolution_size size = size_of_convolution(order, work);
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

static bool make_steps(matrix_network *self, const network *net, srcnn_error *error)
{
    rewrites allowed = {.widest_tail = widest_tail(self->limits)};
    if (!schedule_make(&self->order, net, allowed, error))
        return false;
    self->weights_offsets = allocate((size_t)self->order.count, sizeof(size_t), error);
    return self->weights_offsets != NULL;
}

/* A chain's steps are its nodes. */
bool pack_steps(matrix_network *self, const network *net, buffer *weights, srcnn_error *error)
{
    if (!make_steps(self, net, error))
        return false;
    self->is_centred = can_be_centred(net);
    channel_values *centres = self->is_centred ? find_centres(net, error) : NULL;
    bool done = centres || !self->is_centred;
    for (int i = 1; done && i < self->order.count; i++)
        if (!self->order.steps[i].is_tail)
            done = pack_step(self, i, centres, weights, error);
    free(centres);
    return done;
}
