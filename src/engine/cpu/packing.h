/* A schedule as calls of the kernel, with weights packed in the order that it reads them. */
#pragma once

#include "engine/cpu/kernel.h"
#include "engine/schedule.h"

/* One sample that a call reads for each pixel: a channel of the step's operand, at an offset. */
typedef struct tap {
    int channel, x, y;
} tap;

typedef struct call {
    int tap_count;
    tap *taps;
    float *weights;
} call;

enum { MAX_FOLDED_SCALE = 4, MAX_CALLS = MAX_FOLDED_SCALE * MAX_FOLDED_SCALE };

/* Only a convolution has calls. Under Winograd they are the lines of a pair_call; otherwise each
 * yields the channels of one phase. */
typedef struct packed_step {
    step step;
    int call_count;
    call calls[MAX_CALLS];
    int ring_depth, ring_channels; /* of the latest rows that it must keep for its readers */
} packed_step;

typedef struct packed_network {
    int cell;       /* result pixels along a side, for each pixel that the steps work on */
    int phases;     /* sets of channels that each step but the input yields: 1 unless folded */
    int round_rows; /* that each step makes in one round */
    bool zero_border;
    int count;
    packed_step *steps;
} packed_network;

/* Blocks of KERNEL_BLOCK channels that one call yields, and the channels that those hold. */
static inline int block_count(const packed_step *self)
{
    return divide_up(self->step.node.outputs, KERNEL_BLOCK);
}

static inline int padded_channels(const packed_step *self)
{
    return block_count(self) * KERNEL_BLOCK;
}

/* Each fills a zeroed network, which borrows from the schedule. Free it even if that fails. */
bool network_pack(packed_network *self, const schedule *order, const network *net,
                  srcnn_error *error);

/* The same sums from the source's own luma, which hold except near the picture's edges. It gets no
 * steps if that would not save work. */
bool network_fold(packed_network *self, const packed_network *plain, const network *net,
                  srcnn_error *error);

/* What all rings hold for each column of a tile. */
size_t ring_floats(const packed_network *self);

void packed_network_free(packed_network *self);

/* ---- For packing ---- */

enum { BIAS = -1 };

/* Settles the rounds and the rings, once the steps have their margins. */
void shape_rings(packed_network *self);

/* With zeroed taps and weights, or NULL. */
call *add_call(packed_step *self, int tap_count, srcnn_error *error);

/* Where the weight of a tap, or the BIAS, goes. */
static inline float *packed_weight(const call *self, int output, int tap_index)
{
    int row = output / KERNEL_BLOCK * (1 + self->tap_count) + 1 + tap_index;
    return &self->weights[row * KERNEL_BLOCK + output % KERNEL_BLOCK];
}
