#include "engine/cpu/steps.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "engine/cpu/kernel.h"

#include <stdlib.h>

enum { BIAS = -1 };

static step *add_step(step_list *list, int window, int tap_count, int outputs, srcnn_error *error)
{
    step *added = &list->steps[list->count++];
    added->window = window;
    added->tap_count = tap_count;
    added->block_count = divide_up(outputs, KERNEL_BLOCK);
    added->taps = allocate((size_t)tap_count, sizeof(tap), error);
    added->weights =
        allocate((size_t)added->block_count * KERNEL_BLOCK * (1 + tap_count), sizeof(float), error);
    return added->taps && added->weights ? added : NULL;
}

/* Where the weight of a tap, or the BIAS, goes. */
static float *packed_weight(const step *self, int output, int tap_index)
{
    int row = output / KERNEL_BLOCK * (1 + self->tap_count) + 1 + tap_index;
    return &self->weights[row * KERNEL_BLOCK + output % KERNEL_BLOCK];
}

static bool pack_layer(step_list *list, const layer *conv, srcnn_error *error)
{
    int k = conv->kernel;
    step *packed = add_step(list, k, conv->inputs * k * k, conv->outputs, error);
    if (!packed)
        return false;
    for (int i = 0; i < packed->tap_count; i++)
        packed->taps[i] = (tap){.channel = i / (k * k), .y = i / k % k, .x = i % k};
    for (int output = 0; output < conv->outputs; output++) {
        *packed_weight(packed, output, BIAS) = conv->biases[output];
        for (int i = 0; i < packed->tap_count; i++)
            *packed_weight(packed, output, i) = conv->weights[output * packed->tap_count + i];
    }
    return true;
}

/* A single output would leave most of each block idle. So one step finds what a pixel gives at
 * each position of the kernel, as a channel apiece, and a second gathers those shares. */
static bool pack_single_output(step_list *list, const layer *conv, srcnn_error *error)
{
    int k = conv->kernel;
    step *share = add_step(list, 1, conv->inputs, k * k, error);
    step *gather = add_step(list, k, k * k, 1, error);
    if (!share || !gather)
        return false;
    for (int input = 0; input < conv->inputs; input++)
        share->taps[input] = (tap){.channel = input};
    *packed_weight(gather, 0, BIAS) = conv->biases[0];
    for (int i = 0; i < k * k; i++) {
        for (int input = 0; input < conv->inputs; input++)
            *packed_weight(share, i, input) = layer_weight(conv, 0, input, i / k, i % k);
        gather->taps[i] = (tap){.channel = i, .y = i / k, .x = i % k};
        *packed_weight(gather, 0, i) = 1;
    }
    return true;
}

bool steps_pack(step_list *list, const network *net, srcnn_error *error)
{
    for (int i = 0; i < net->layer_count; i++) {
        const layer *conv = &net->layers[i];
        bool split = conv->outputs == 1 && conv->kernel > 1 && conv->inputs > KERNEL_BLOCK;
        if (!(split ? pack_single_output : pack_layer)(list, conv, error))
            return false;
        list->steps[list->count - 1].relu = i < net->layer_count - 1;
    }
    return true;
}

void steps_free(step_list *list)
{
    for (int i = 0; i < list->count; i++) {
        free(list->steps[i].taps);
        free(list->steps[i].weights);
    }
}
