/* Weights as the convolution shaders read them. A plane is four channels. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "image/resample.h"
#include "model/network.h"

static inline int planes_of(int channels)
{
    return divide_up(channels, 4);
}

/* Some of a layer's input planes into some of its output planes, which may overhang. */
typedef struct layer_block {
    const layer *conv;
    bool scalar_inputs; /* an input plane is one channel, not four */
    bool paired;        /* its rows are the lines of pair_weight() */
    span inputs, targets;
} layer_block;

size_t layer_block_bytes(const layer_block *block);

/* Appends vec4s: a bias for each target (zero unless the block has the first input), then the
 * weights by input plane, row, column, component and target. */
bool layer_block_pack(const layer_block *block, buffer *packed, srcnn_error *error);
