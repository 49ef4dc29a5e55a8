/* The vector kernel, included once for each instruction set, which first defines:
 *
 *   TARGET       its functions' attribute
 *   vector       the type, of LANES floats
 *   VECTORS      how many of those are taken along a row
 *   vector_load, vector_store, vector_splat, vector_max, and vector_fma(a, b, c) = a b + c
 *
 * KERNEL_BLOCK x VECTORS sums stay in registers, beside VECTORS inputs and one weight. */
#include "engine/cpu/kernel.h"

#include <math.h>

_Static_assert(KERNEL_SPAN % (LANES * VECTORS) == 0, "rows are padded to KERNEL_SPAN only");

#define UNROLLED _Pragma("GCC unroll 16")

/* Inlined, it would lose a register to its caller, and run at half the speed. */
__attribute__((noinline)) TARGET static void run_block(const kernel_call *call,
                                                       const float *weights, size_t x, float *rows)
{
    vector sums[KERNEL_BLOCK][VECTORS];
    UNROLLED
    for (size_t i = 0; i < (size_t)KERNEL_BLOCK * VECTORS; i++)
        sums[i / VECTORS][i % VECTORS] = vector_splat(weights[i / VECTORS]);

    for (int tap = 0; tap < call->tap_count; tap++) {
        weights += KERNEL_BLOCK;
        vector inputs[VECTORS];
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            inputs[v] = vector_load(call->taps[tap] + x + v * LANES);
        UNROLLED
        for (size_t channel = 0; channel < KERNEL_BLOCK; channel++) {
            vector weight = vector_splat(weights[channel]);
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                sums[channel][v] = vector_fma(weight, inputs[v], sums[channel][v]);
        }
    }

    vector lowest = vector_splat(call->relu ? 0 : -INFINITY);
    size_t pitch = call->pitch;
    UNROLLED
    for (size_t i = 0; i < (size_t)KERNEL_BLOCK * VECTORS; i++)
        vector_store(rows + i / VECTORS * pitch + x + i % VECTORS * LANES,
                     vector_max(lowest, sums[i / VECTORS][i % VECTORS]));
}

TARGET static void run(const kernel_call *call)
{
    /* In this order, a span of input stays in the first-level cache for all blocks, and a block's
     * weights for the whole span. */
    size_t block_size = KERNEL_BLOCK * (size_t)(1 + call->tap_count), width = (size_t)call->width;
    for (size_t start = 0; start < width; start += KERNEL_SPAN)
        for (size_t block = 0; block < (size_t)call->block_count; block++)
            for (size_t x = start; x < start + KERNEL_SPAN && x < width;
                 x += (size_t)LANES * VECTORS)
                run_block(call, call->weights + block * block_size, x,
                          call->rows + block * KERNEL_BLOCK * call->pitch);
}

#include "engine/cpu/elementwise_template.h"
#include "engine/cpu/winograd_template.h"
