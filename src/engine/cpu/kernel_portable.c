#include "engine/cpu/kernel.h"

#include <math.h>

enum { STRIDE = KERNEL_SPAN };

static void run_channel(const kernel_call *call, const float *weights, int x, float *row)
{
    float sums[STRIDE];
    for (int i = 0; i < STRIDE; i++)
        sums[i] = *weights;
    for (int tap = 0; tap < call->tap_count; tap++) {
        weights += KERNEL_BLOCK;
        for (int i = 0; i < STRIDE; i++)
            sums[i] += *weights * call->taps[tap][x + i];
    }
    for (int i = 0; i < STRIDE; i++)
        row[x + i] = call->relu && sums[i] < 0 ? 0 : sums[i];
}

static void run(const kernel_call *call)
{
    size_t block_size = KERNEL_BLOCK * (size_t)(1 + call->tap_count);
    for (int x = 0; x < call->width; x += STRIDE) {
        for (int channel = 0; channel < call->block_count * KERNEL_BLOCK; channel++) {
            const float *block = call->weights + channel / KERNEL_BLOCK * block_size;
            run_channel(call, block + channel % KERNEL_BLOCK, x,
                        call->rows + channel * call->pitch);
        }
    }
}

#define TARGET
#include "engine/cpu/elementwise_template.h"
#include "engine/cpu/winograd_template.h"

static bool is_supported(void)
{
    return true;
}

const kernel kernel_portable = KERNEL_NAMED("portable");
