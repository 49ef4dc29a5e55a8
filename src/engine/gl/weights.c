#include "engine/gl/weights.h"

enum { VEC4_BYTES = 4 * sizeof(float) };

static int components(const layer_block *block)
{
    return block->scalar_inputs ? 1 : 4;
}

static int rows_of(const layer_block *block)
{
    return block->paired ? PAIR_LINES : block->conv->kernel;
}

size_t layer_block_bytes(const layer_block *block)
{
    size_t tap_count = (size_t)block->inputs.count * rows_of(block) * block->conv->kernel;
    return (1 + tap_count * components(block)) * block->targets.count * VEC4_BYTES;
}

bool layer_block_pack(const layer_block *block, buffer *packed, srcnn_error *error)
{
    float *next = buffer_extend(packed, layer_block_bytes(block), error);
    if (!next)
        return false;
    const layer *conv = block->conv;
    int k = conv->kernel, rows = rows_of(block);
    int first = 4 * block->targets.first, end = first + 4 * block->targets.count;
    for (int output = first; output < end; output++)
        *next++ = block->inputs.first == 0 && output < conv->outputs ? conv->biases[output] : 0;

    for (int tap = 0; tap < block->inputs.count * rows * k; tap++) {
        for (int component = 0; component < components(block); component++) {
            int input = components(block) * (block->inputs.first + tap / (rows * k)) + component;
            for (int output = first; output < end; output++) {
                bool exists = input < conv->inputs && output < conv->outputs;
                *next++ = exists ? (block->paired ? pair_weight : layer_weight)(
                                       conv, output, input, tap / k % rows, tap % k)
                                 : 0;
            }
        }
    }
    return true;
}
