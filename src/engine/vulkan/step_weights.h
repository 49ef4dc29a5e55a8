/* The size of each step of a schedule, and its weights as convolve.comp and combine.comp read them.
 */
#pragma once

#include "base/numbers.h"
#include "engine/vulkan/method.h"

/* A convolution that reads the input gets each sample three times: see unfold.comp. */
enum { HIGH_BY_HIGH, LOW_BY_HIGH, HIGH_BY_LOW, UNFOLDED_PARTS };

static inline int slabs_of(int channels)
{
    return divide_up(channels, SLAB);
}

static inline bool reads_input(const node *work)
{
    return work->operands[0] == 0 || work->operands[work->operand_count - 1] == 0;
}

static inline int unfolded_slabs(const schedule *order, const node *reader)
{
    return slabs_of(UNFOLDED_PARTS * reader->kernel * order->steps[0].node.outputs);
}

convolution_size size_of_convolution(const schedule *order, const step *conv);

/* A method's `pack`. */
bool pack_steps(matrix_network *self, const network *net, buffer *weights, srcnn_error *error);
