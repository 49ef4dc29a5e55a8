/* A network as calls of the kernel, with weights packed in the order that it reads them. */
#pragma once

#include "engine/cpu/kernel.h"
#include "model/network.h"

/* One value that a call reads for each pixel: a channel of the step before, at an offset. */
typedef struct tap {
    int channel, x, y;
} tap;

typedef struct call {
    int tap_count;
    tap *taps;
    float *weights;
} call;

enum { MAX_FOLDED_SCALE = 4, MAX_CALLS = MAX_FOLDED_SCALE * MAX_FOLDED_SCALE };

typedef struct step {
    int window; /* the side of the square that the taps lie in */
    bool relu;
    bool paired;     /* its calls are the lines of a pair_call */
    int block_count; /* for each call */
    int call_count;  /* unless paired, each yields the next channels */
    call calls[MAX_CALLS];
} step;

enum { MAX_STEPS = 2 * MAX_LAYERS };

typedef struct step_list {
    int cell;         /* result pixels along a side, for each pixel that the steps work on */
    int cell_spacing; /* channels from one of a cell's pixels to the next, after the last step */
    int count;
    step steps[MAX_STEPS];
} step_list;

static inline int step_channels(const step *self)
{
    return (self->paired ? 1 : self->call_count) * self->block_count * KERNEL_BLOCK;
}

/* Each fills a zeroed list. Free it even if that fails. */
bool steps_pack(step_list *list, const network *net, srcnn_error *error);

/* The same sums from the source's own luma, which hold except near the picture's edges. Leaves the
 * list empty if that would not save work. */
bool steps_fold(step_list *folded, const step_list *plain, const network *net, srcnn_error *error);

/* How far the steps from `first` on reach together. */
int steps_reach(const step_list *list, int first);

void steps_free(step_list *list);

/* ---- For building lists ---- */

enum { BIAS = -1 };

step *steps_add(step_list *list, int window, int outputs);

/* With zeroed taps and weights, or NULL. */
call *step_add_call(step *self, int tap_count, srcnn_error *error);

/* Where the weight of a tap, or the BIAS, goes. */
static inline float *packed_weight(const call *self, int output, int tap_index)
{
    int row = output / KERNEL_BLOCK * (1 + self->tap_count) + 1 + tap_index;
    return &self->weights[row * KERNEL_BLOCK + output % KERNEL_BLOCK];
}
