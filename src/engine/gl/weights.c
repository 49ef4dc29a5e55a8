#include "engine/gl/weights.h"

#include "engine/winograd.h"

enum { VEC4_BYTES = 4 * sizeof(float) };

static int rows_of(const step *work)
{
    return work->method == WINOGRAD ? PAIR_LINES : work->node.kernel;
}

static int tap_count(const weight_block *block)
{
    const node *conv = &block->work->node;
    return conv->weights ? block->inputs.count * rows_of(block->work) * conv->kernel : 0;
}

size_t weight_block_bytes(const weight_block *block)
{
    return (2 + (size_t)tap_count(block) * block->components) * block->targets.count * VEC4_BYTES;
}

static float weight_at(const step *work, int output, int input, int row, int column)
{
    if (input >= work->node.inputs || output >= work->node.outputs)
        return 0;
    if (work->method == WINOGRAD)
        return pair_weight(&work->node, output, input, row, column);
    return node_weight(&work->node, output, input, row, column);
}

/* `values` may be NULL. */
static float *pack_channels(const weight_block *block, const float *values, float *next)
{
    int first = 4 * block->targets.first;
    for (int output = first; output < first + 4 * block->targets.count; output++)
        *next++ = values && output < block->work->node.outputs ? values[output] : 0;
    return next;
}

bool weight_block_pack(const weight_block *block, buffer *packed, srcnn_error *error)
{
    float *next = buffer_extend(packed, weight_block_bytes(block), error);
    if (!next)
        return false;
    const node *work = &block->work->node;
    next = pack_channels(block, block->inputs.first == 0 ? work->constants : NULL, next);
    next = pack_channels(block, work->ending.slopes, next);

    int k = work->kernel, rows = rows_of(block->work);
    int first = 4 * block->targets.first, end = first + 4 * block->targets.count;
    for (int tap = 0; tap < tap_count(block); tap++) {
        for (int component = 0; component < block->components; component++) {
            int input = block->components * (block->inputs.first + tap / (rows * k)) + component;
            for (int output = first; output < end; output++)
                *next++ = weight_at(block->work, output, input, tap / k % rows, tap % k);
        }
    }
    return true;
}
