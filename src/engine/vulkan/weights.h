/* Weights as the shaders read them: see `Stored` in shaders/vulkan/matrices.glsl. */
#pragma once

#include "base/floats.h"
#include "base/memory.h"
#include "engine/vulkan/card.h"

typedef struct stored_weights {
    float constants[MAX_CHANNELS], slopes[MAX_CHANNELS], centres[MAX_CHANNELS];
    uint16_t matrices[];
} stored_weights;

/* Appends room for so many halves, all zero. Each begins where a descriptor may. */
stored_weights *weights_append(buffer *packed, size_t halves, srcnn_error *error);

/* Where a weight lies among a layer's matrices, which go by block of outputs, by term of inputs,
 * and by tap. `inputs` is a multiple of SLAB. */
static inline size_t weight_place(const card *gpu, int output, int input, int inputs, int tap,
                                  int tap_count)
{
    size_t matrix =
        ((size_t)(output / gpu->n) * (inputs / gpu->k) + input / gpu->k) * tap_count + tap;
    return (matrix * gpu->n + output % gpu->n) * gpu->k + input % gpu->k;
}

/* What half precision keeps of a value, and what it leaves out. */
static inline float high_part(float value)
{
    return (float)float_from(half_from(value), 16);
}

static inline float low_part(float value)
{
    return value - high_part(value);
}
