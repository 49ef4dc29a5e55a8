#include "engine/cpu/packing.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "engine/winograd.h"

#include <assert.h>
#include <stdlib.h>

call *add_call(packed_step *self, int tap_count, srcnn_error *error)
{
    assert(self->call_count < MAX_CALLS);
    call *added = &self->calls[self->call_count++];
    added->tap_count = tap_count;
    added->taps = allocate((size_t)tap_count, sizeof(tap), error);
    added->weights =
        allocate((size_t)padded_channels(self) * (1 + tap_count), sizeof(float), error);
    return added->taps && added->weights ? added : NULL;
}

static bool pack_direct(packed_step *self, const node *conv, srcnn_error *error)
{
    int k = conv->kernel;
    call *packed = add_call(self, conv->inputs * k * k, error);
    if (!packed)
        return false;
    for (int i = 0; i < packed->tap_count; i++)
        packed->taps[i] = (tap){.channel = i / (k * k), .y = i / k % k, .x = i % k};
    for (int output = 0; output < conv->outputs; output++) {
        *packed_weight(packed, output, BIAS) = conv->constants[output];
        for (int i = 0; i < packed->tap_count; i++)
            *packed_weight(packed, output, i) = conv->weights[output * packed->tap_count + i];
    }
    return true;
}

static bool pack_winograd(packed_step *self, const node *conv, srcnn_error *error)
{
    for (int line = 0; line < PAIR_LINES * PAIR_LINES; line++) {
        int down = line / PAIR_LINES, across = line % PAIR_LINES;
        call *packed = add_call(self, conv->inputs, error);
        if (!packed)
            return false;
        for (int output = 0; output < conv->outputs; output++) {
            *packed_weight(packed, output, BIAS) =
                down == PAIR_BIAS_LINE && across == PAIR_BIAS_LINE ? conv->constants[output] : 0;
            for (int i = 0; i < packed->tap_count; i++)
                *packed_weight(packed, output, i) = square_weight(conv, output, i, down, across);
        }
    }
    return true;
}

static bool pack_gather(packed_step *self, const node *conv, srcnn_error *error)
{
    int k = conv->kernel;
    call *packed = add_call(self, k * k, error);
    if (!packed)
        return false;
    *packed_weight(packed, 0, BIAS) = conv->constants[0];
    for (int i = 0; i < k * k; i++) {
        packed->taps[i] = (tap){.channel = i, .y = i / k, .x = i % k};
        *packed_weight(packed, 0, i) = 1;
    }
    return true;
}

static bool pack_step(packed_step *self, srcnn_error *error)
{
    const node *work = &self->step.node;
    if (work->op != CONVOLVE)
        return true;
    if (self->step.method == WINOGRAD)
        return pack_winograd(self, work, error);
    if (self->step.method == GATHER)
        return pack_gather(self, work, error);
    return pack_direct(self, work, error);
}

void shape_rings(packed_network *self)
{
    self->round_rows = 1;
    for (int i = 0; i < self->count; i++)
        if (self->steps[i].step.method == WINOGRAD)
            self->round_rows = 2;

    for (int i = 0; i < self->count; i++) {
        packed_step *next = &self->steps[i];
        const node *work = &next->step.node;
        next->ring_depth = self->round_rows;
        next->ring_channels = i == 0 ? work->outputs : self->phases * padded_channels(next);
        for (int j = 0; j < work->operand_count; j++) {
            packed_step *operand = &self->steps[work->operands[j]];
            int behind = operand_offset(&next->step, &operand->step) + work->kernel - 1;
            operand->ring_depth = max_int(operand->ring_depth, behind + self->round_rows);
        }
    }
}

size_t ring_floats(const packed_network *self)
{
    size_t floats = 0;
    for (int i = 0; i < self->count; i++)
        floats += (size_t)self->steps[i].ring_depth * self->steps[i].ring_channels;
    return floats;
}

bool network_pack(packed_network *self, const schedule *order, const network *net,
                  srcnn_error *error)
{
    *self =
        (packed_network){.cell = network_cell(net), .phases = 1, .zero_border = net->zero_border};
    self->steps = allocate((size_t)order->count, sizeof(packed_step), error);
    if (!self->steps)
        return false;
    self->count = order->count;
    for (int i = 0; i < self->count; i++) {
        self->steps[i].step = order->steps[i];
        if (!pack_step(&self->steps[i], error))
            return false;
    }
    shape_rings(self);
    return true;
}

void packed_network_free(packed_network *self)
{
    for (int i = 0; i < self->count; i++) {
        for (int j = 0; j < self->steps[i].call_count; j++) {
            free(self->steps[i].calls[j].taps);
            free(self->steps[i].calls[j].weights);
        }
    }
    free(self->steps);
}
