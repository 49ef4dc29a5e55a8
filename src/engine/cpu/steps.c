#include "engine/cpu/steps.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

step *steps_add(step_list *list, int window, int outputs)
{
    step *added = &list->steps[list->count++];
    added->window = window;
    added->block_count = divide_up(outputs, KERNEL_BLOCK);
    return added;
}

call *step_add_call(step *self, int tap_count, srcnn_error *error)
{
    call *added = &self->calls[self->call_count++];
    added->tap_count = tap_count;
    added->taps = allocate((size_t)tap_count, sizeof(tap), error);
    added->weights =
        allocate((size_t)self->block_count * KERNEL_BLOCK * (1 + tap_count), sizeof(float), error);
    return added->taps && added->weights ? added : NULL;
}

static bool pack_plain(step_list *list, const layer *conv, srcnn_error *error)
{
    int k = conv->kernel;
    call *packed = step_add_call(steps_add(list, k, conv->outputs), conv->inputs * k * k, error);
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

static bool pack_paired(step_list *list, const layer *conv, srcnn_error *error)
{
    step *pair = steps_add(list, 3, conv->outputs);
    pair->paired = true;
    for (int line = 0; line < PAIR_LINES * PAIR_LINES; line++) {
        int down = line / PAIR_LINES, across = line % PAIR_LINES;
        call *packed = step_add_call(pair, conv->inputs, error);
        if (!packed)
            return false;
        for (int output = 0; output < conv->outputs; output++) {
            *packed_weight(packed, output, BIAS) =
                down == PAIR_BIAS_LINE && across == PAIR_BIAS_LINE ? conv->biases[output] : 0;
            for (int i = 0; i < packed->tap_count; i++)
                *packed_weight(packed, output, i) = square_weight(conv, output, i, down, across);
        }
    }
    return true;
}

static bool pack_single_output(step_list *list, const layer *conv, srcnn_error *error)
{
    int k = conv->kernel;
    layer shares;
    bool packed = layer_shares(conv, &shares, error) && pack_plain(list, &shares, error);
    layer_free(&shares);
    call *gather = packed ? step_add_call(steps_add(list, k, 1), k * k, error) : NULL;
    if (!gather)
        return false;
    *packed_weight(gather, 0, BIAS) = conv->biases[0];
    for (int i = 0; i < k * k; i++) {
        gather->taps[i] = (tap){.channel = i, .y = i / k, .x = i % k};
        *packed_weight(gather, 0, i) = 1;
    }
    return true;
}

static bool pack_layer(step_list *list, const layer *conv, srcnn_error *error)
{
    if (sharing_pays(conv))
        return pack_single_output(list, conv, error);
    return pairing_pays(conv) ? pack_paired(list, conv, error) : pack_plain(list, conv, error);
}

bool steps_pack(step_list *list, const network *net, srcnn_error *error)
{
    list->cell = network_cell(net);
    list->cell_spacing = 1;
    for (int i = 0; i < net->layer_count; i++) {
        if (!pack_layer(list, &net->layers[i], error))
            return false;
        list->steps[list->count - 1].relu = i < net->layer_count - 1;
    }
    return true;
}

int steps_reach(const step_list *list, int first)
{
    int reach = 0;
    for (int i = first; i < list->count; i++)
        reach += list->steps[i].window / 2;
    return reach;
}

void steps_free(step_list *list)
{
    for (step *next = list->steps; next < list->steps + list->count; next++) {
        for (int i = 0; i < next->call_count; i++) {
            free(next->calls[i].taps);
            free(next->calls[i].weights);
        }
    }
}
