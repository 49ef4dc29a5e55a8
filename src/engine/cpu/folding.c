/* Bicubic and the first layer are both linear, so together they are one filter on the source for
 * each phase: each place that a pixel can have in its cell. At x3, 81 taps become 40 or so.
 * All steps then work on cells, with every phase's maps as channels of their own. */
#include "base/numbers.h"
#include "engine/cpu/steps.h"
#include "image/resample.h"

#include <math.h>
#include <string.h>

static const double WORTHWHILE_SAVING = 0.1;

/* One phase, along one axis. */
typedef struct phase_filter {
    int first, count;                      /* the source pixels in reach, from the cell's own */
    double shares[MAX_KERNEL][MAX_KERNEL]; /* of each of those, in each of the layer's taps */
} phase_filter;

static phase_filter filter_for(int phase, int kernel_size, int scale)
{
    int reach = kernel_size / 2;
    double leftmost = (phase - reach + 0.5) / scale - 0.5,
           rightmost = (phase + reach + 0.5) / scale - 0.5;
    phase_filter made = {.first = (int)floor(leftmost) - 1};
    made.count = (int)ceil(rightmost) + 2 - made.first;
    for (int source = 0; source < made.count; source++)
        for (int i = 0; i < kernel_size; i++)
            made.shares[source][i] =
                keys_cubic(leftmost + (double)i / scale - (made.first + source));
    return made;
}

static float folded_weight(const layer *conv, int output, const double *down, const double *across)
{
    double sum = 0;
    for (int y = 0; y < conv->kernel; y++)
        for (int x = 0; x < conv->kernel; x++)
            sum += layer_weight(conv, output, 0, y, x) * down[y] * across[x];
    return (float)sum;
}

static bool fold_first(step_list *list, const layer *conv, const phase_filter *filters,
                       srcnn_error *error)
{
    int scale = list->cell, reach = -filters[0].first;
    step *folded = steps_add(list, 2 * reach + 1, conv->outputs);
    for (int phase = 0; phase < scale * scale; phase++) {
        const phase_filter *down = &filters[phase / scale], *across = &filters[phase % scale];
        call *packed = step_add_call(folded, down->count * across->count, error);
        if (!packed)
            return false;
        for (int i = 0; i < packed->tap_count; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a filter reaches at least 3 pixels
            int y = i / across->count, x = i % across->count;
            packed->taps[i] = (tap){.x = reach + across->first + x, .y = reach + down->first + y};
            for (int output = 0; output < conv->outputs; output++)
                *packed_weight(packed, output, i) =
                    folded_weight(conv, output, down->shares[y], across->shares[x]);
        }
        for (int output = 0; output < conv->outputs; output++)
            *packed_weight(packed, output, BIAS) = conv->biases[output];
    }
    return true;
}

/* The weights stay, and each tap moves to the cell and phase that its pixel is in. */
static bool fold_later(step_list *list, const step *plain, int inputs, srcnn_error *error)
{
    const call *original = &plain->calls[0];
    int scale = list->cell, reach = divide_up(plain->window / 2, scale);
    int shift = reach * scale - plain->window / 2;
    step *folded = steps_add(list, 2 * reach + 1, step_channels(plain));
    for (int phase = 0; phase < scale * scale; phase++) {
        call *packed = step_add_call(folded, original->tap_count, error);
        if (!packed)
            return false;
        memcpy(packed->weights, original->weights,
               sizeof(float) * step_channels(plain) * (1 + original->tap_count));
        for (int i = 0; i < packed->tap_count; i++) {
            tap at = original->taps[i];
            int x = at.x + phase % scale + shift, y = at.y + phase / scale + shift;
            packed->taps[i] =
                (tap){(y % scale * scale + x % scale) * inputs + at.channel, x / scale, y / scale};
        }
    }
    return true;
}

static bool is_foldable(const step_list *plain, const network *net)
{
    for (int i = 0; i < plain->count; i++)
        if (plain->steps[i].paired)
            return false;
    return net->reads_enlarged && net->scale <= MAX_FOLDED_SCALE;
}

bool steps_fold(step_list *folded, const step_list *plain, const network *net, srcnn_error *error)
{
    if (!is_foldable(plain, net))
        return true;
    const layer *first = &net->layers[0];
    phase_filter filters[MAX_FOLDED_SCALE] = {0};
    double side = 0;
    for (int phase = 0; phase < net->scale; phase++) {
        filters[phase] = filter_for(phase, first->kernel, net->scale);
        side += (double)filters[phase].count / net->scale;
    }
    double saved = first->outputs * (first->kernel * first->kernel - side * side);
    if (saved < WORTHWHILE_SAVING * network_multiply_adds(net))
        return true;

    folded->cell = net->scale;
    folded->cell_spacing = step_channels(&plain->steps[plain->count - 1]);
    for (int i = 0; i < plain->count; i++) {
        if (i == 0
                ? !fold_first(folded, first, filters, error)
                : !fold_later(folded, &plain->steps[i], step_channels(&plain->steps[i - 1]), error))
            return false;
        folded->steps[i].relu = plain->steps[i].relu;
    }
    return true;
}
