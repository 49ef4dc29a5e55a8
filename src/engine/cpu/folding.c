/* Bicubic and the first layer are both linear, so together they are one filter on the source for
 * each phase: each place that a pixel can have in its cell. At x3, 81 taps become 40 or so.
 * All steps then work on cells, with every phase's maps as channels of their own. */
#include "base/numbers.h"
#include "engine/cpu/packing.h"
#include "image/resample.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const double WORTHWHILE_SAVING = 0.1;

/* One phase, along one axis. */
typedef struct phase_filter {
    int first, count;                      /* the source pixels in reach, from the cell's own */
    double shares[MAX_KERNEL][MAX_KERNEL]; /* of each of those, in each of the layer's taps */
} phase_filter;

/* Where the centre of an enlarged pixel lies among the source's. */
static double source_position(int enlarged, int scale)
{
    return (enlarged + 0.5) / scale - 0.5;
}

static phase_filter filter_for(int phase, int kernel_size, int scale)
{
    int reach = kernel_size / 2;
    double leftmost = source_position(phase - reach, scale);
    double rightmost = source_position(phase + reach, scale);
    /* The cubic is zero from a distance of 2 on. */
    int first = (int)floor(leftmost) - 1, last = (int)ceil(rightmost) + 1;
    phase_filter made = {.first = first, .count = last - first + 1};
    assert(made.count <= MAX_KERNEL);
    for (int source = 0; source < made.count; source++)
        for (int i = 0; i < kernel_size; i++)
            made.shares[source][i] =
                keys_cubic(leftmost + (double)i / scale - (made.first + source));
    return made;
}

/* For all outputs at once, and without the many taps that have no share, since a GPU's first result
 * waits for this: see api/spot_check.h. */
static void fold_weights(call *packed, int index, const node *conv, const double *down,
                         const double *across)
{
    double sums[MAX_CHANNELS] = {0};
    for (int y = 0; y < conv->kernel; y++) {
        for (int x = 0; x < conv->kernel; x++) {
            if (down[y] == 0 || across[x] == 0)
                continue;
            for (int output = 0; output < conv->outputs; output++)
                sums[output] += node_weight(conv, output, 0, y, x) * down[y] * across[x];
        }
    }
    for (int output = 0; output < conv->outputs; output++)
        *packed_weight(packed, output, index) = (float)sums[output];
}

/* `reach` is how far the widest phase's filter extends from the cell, to each side. */
static bool fold_phase(packed_step *folded, const node *conv, const phase_filter *down,
                       const phase_filter *across, int reach, srcnn_error *error)
{
    call *packed = add_call(folded, down->count * across->count, error);
    if (!packed)
        return false;
    for (int y = 0; y < down->count; y++) {
        for (int x = 0; x < across->count; x++) {
            int index = y * across->count + x;
            packed->taps[index] =
                (tap){.x = reach + across->first + x, .y = reach + down->first + y};
            fold_weights(packed, index, conv, down->shares[y], across->shares[x]);
        }
    }
    for (int output = 0; output < conv->outputs; output++)
        *packed_weight(packed, output, BIAS) = conv->constants[output];
    return true;
}

/* Phases are numbered row by row. */
static bool fold_first(packed_step *folded, const node *conv, const phase_filter *filters,
                       int scale, srcnn_error *error)
{
    int reach = -filters[0].first;
    folded->step.node.kernel = 2 * reach + 1;
    for (int y = 0; y < scale; y++)
        for (int x = 0; x < scale; x++)
            if (!fold_phase(folded, conv, &filters[y], &filters[x], reach, error))
                return false;
    return true;
}

/* The weights stay, and each tap moves to the cell and phase that its pixel is in. */
static bool fold_later(packed_step *folded, const packed_step *plain, int inputs, int scale,
                       srcnn_error *error)
{
    const call *original = &plain->calls[0];
    int plain_reach = plain->step.node.kernel / 2, reach = divide_up(plain_reach, scale);
    int shift = reach * scale - plain_reach; /* from the first cell's edge to the first tap */
    folded->step.node.kernel = 2 * reach + 1;
    for (int phase = 0; phase < scale * scale; phase++) {
        call *packed = add_call(folded, original->tap_count, error);
        if (!packed)
            return false;
        memcpy(packed->weights, original->weights,
               sizeof(float) * padded_channels(plain) * (1 + original->tap_count));
        for (int i = 0; i < packed->tap_count; i++) {
            tap at = original->taps[i];
            /* In enlarged pixels, from the corner of the first cell in reach. */
            int x = at.x + phase % scale + shift, y = at.y + phase / scale + shift;
            int phase_read = y % scale * scale + x % scale;
            packed->taps[i] =
                (tap){.channel = phase_read * inputs + at.channel, .x = x / scale, .y = y / scale};
        }
    }
    return true;
}

static bool is_foldable(const packed_network *plain, const network *net)
{
    for (int i = 0; i < plain->count; i++)
        if (plain->steps[i].step.method == WINOGRAD)
            return false;
    return network_is_chain(net) && network_colours(net) == 1 && net->reads_enlarged &&
           net->scale > 1 && net->scale <= MAX_FOLDED_SCALE;
}

static bool folding_pays(const network *net, const phase_filter *filters)
{
    const node *first = &net->nodes[1];
    double side = 0; /* of the average folded filter */
    for (int phase = 0; phase < net->scale; phase++)
        side += (double)filters[phase].count / net->scale;
    double saved = first->outputs * (first->kernel * first->kernel - side * side);
    return saved >= WORTHWHILE_SAVING * network_multiply_adds(net);
}

static bool fold_steps(packed_network *self, const packed_network *plain,
                       const phase_filter *filters, srcnn_error *error)
{
    for (int i = 0; i < self->count; i++) {
        self->steps[i].step = plain->steps[i].step;
        self->steps[i].step.zeroed = false; /* no edge is in reach */
    }
    if (!fold_first(&self->steps[1], &plain->steps[1].step.node, filters, self->cell, error))
        return false;
    for (int i = 2; i < self->count; i++)
        if (!fold_later(&self->steps[i], &plain->steps[i], padded_channels(&plain->steps[i - 1]),
                        self->cell, error))
            return false;
    for (int i = self->count - 1; i > 0; i--) {
        const step *reader = &self->steps[i].step;
        self->steps[i - 1].step.margin = reader->margin + reader->node.kernel / 2;
    }
    shape_rings(self);
    return true;
}

bool network_fold(packed_network *self, const packed_network *plain, const network *net,
                  srcnn_error *error)
{
    if (!is_foldable(plain, net))
        return true;
    phase_filter filters[MAX_FOLDED_SCALE] = {0};
    for (int phase = 0; phase < net->scale; phase++)
        filters[phase] = filter_for(phase, net->nodes[1].kernel, net->scale);
    if (!folding_pays(net, filters))
        return true;

    *self = (packed_network){.cell = net->scale, .phases = net->scale * net->scale};
    self->steps = allocate((size_t)plain->count, sizeof(packed_step), error);
    if (!self->steps)
        return false;
    self->count = plain->count;
    return fold_steps(self, plain, filters, error);
}
