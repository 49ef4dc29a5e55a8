/* How the kernels that multiply are fitted to a card's registers and shared memory. */
#pragma once

#include "engine/vulkan/card.h"
#include "engine/vulkan/launch.h"

/* Upper limits. SRCNN_VULKAN_TUNING sets them, as in "rows=2 room=20", for tests and for tuning. */
typedef struct tuning {
    int room;      /* in a subgroup's registers, for 16x16 matrices of halves; sums count twice */
    int rows;      /* staged at a time, or half of them where weights are not held */
    int subgroups; /* in a group */
    int resident;  /* subgroups to launch for each multiprocessor */
    int converts;  /* 0 goes without NVIDIA's second extension */
} tuning;

/* Fails if the variable is set, and is wrong. */
bool tuning_for(tuning *self, const card *gpu, srcnn_error *error);

/* What a launch of convolve.comp has to do. */
typedef struct convolution_size {
    int kernel, taps_across;
    int input_slabs, output_slabs, tail_slabs;
} convolution_size;

/* For the schedule's rewrites. */
int widest_tail(const tuning *limits);

/* The constants of convolve.comp, but for its ending. */
shader_constants convolution_shape(const card *gpu, const tuning *limits, convolution_size size);

shader_constants srcnn915_shape(const card *gpu, const tuning *limits, bool split);

/* The rows for each group to walk down, where `groups_across` cover a row. */
int strip_rows_for(const card *gpu, const tuning *limits, const shader_constants *shape,
                   int groups_across, int height);
