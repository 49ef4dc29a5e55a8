/* Weights as the steps' shaders read them. A quartet is four channels. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "engine/schedule.h"
#include "image/resample.h"

static inline int quartets_of(int channels)
{
    return divide_up(channels, 4);
}

/* Some of a step's inputs into some of its quartets of outputs. Both may overhang. */
typedef struct weight_block {
    const step *work;
    int components; /* the channels that count as one input */
    span inputs, targets;
} weight_block;

size_t weight_block_bytes(const weight_block *block);

/* Appends vec4s: each target's constants (zero unless the block has the first input), each
 * target's slopes, and then any weights, by input, row, column, component and target. Under
 * Winograd the rows are the lines of pair_weight(). */
bool weight_block_pack(const weight_block *block, buffer *packed, srcnn_error *error);
