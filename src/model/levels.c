#include "model/levels.h"

#include "base/numbers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* The zeros that a kernel meets beyond a zero border must not take the offset. */
static bool first_node_absorbs(const network *self)
{
    for (int i = 2; i < self->node_count; i++)
        for (int j = 0; j < self->nodes[i].operand_count; j++)
            if (self->nodes[i].operands[j] == 0)
                return false;
    const node *first = &self->nodes[1];
    return first->op == CONVOLVE && (first->kernel == 1 || !self->zero_border);
}

static bool last_node_absorbs(const network *self)
{
    return network_output(self)->op == CONVOLVE && is_linear(&network_output(self)->ending);
}

/* Whatever read the node before `place` reads the new one instead. */
static bool insert_identity(network *self, int place, srcnn_error *error)
{
    assert(self->node_count < COUNT_OF(self->nodes));
    node *nodes = self->nodes;
    memmove(&nodes[place + 1], &nodes[place], (size_t)(self->node_count - place) * sizeof(node));
    self->node_count++;
    for (node *later = &nodes[place + 1]; later < nodes + self->node_count; later++)
        for (int i = 0; i < later->operand_count; i++)
            later->operands[i] += later->operands[i] >= place - 1;
    return node_identity(&nodes[place], place - 1, nodes[place - 1].outputs, error);
}

static void absorb_before(node *first, double offset, double gain)
{
    size_t taps = node_weight_count(first) / first->outputs;
    for (size_t i = 0; i < node_weight_count(first); i++) {
        first->constants[i / taps] += (float)(offset * first->weights[i]);
        first->weights[i] = (float)(gain * first->weights[i]);
    }
}

static void undo_after(node *last, double offset, double gain)
{
    for (size_t i = 0; i < node_weight_count(last); i++)
        last->weights[i] = (float)(last->weights[i] / gain);
    for (int i = 0; i < last->outputs; i++)
        last->constants[i] = (float)((last->constants[i] - offset) / gain);
}

bool network_absorb_levels(network *self, double offset, double gain, srcnn_error *error)
{
    if (!(first_node_absorbs(self) || insert_identity(self, 1, error)) ||
        !(last_node_absorbs(self) || insert_identity(self, self->node_count, error)))
        return false;
    self->range = (float)(self->range / gain);
    absorb_before(&self->nodes[1], offset, gain);
    /* A base brings the offset along, and the output is then a difference. */
    undo_after(&self->nodes[self->node_count - 1], self->base == NO_BASE ? offset : 0, gain);
    return true;
}

float network_level(const network *self, srcnn_sample sample)
{
    return fmaxf(self->range / 255, 1.0f / (sample == SRCNN_U8 ? UINT8_MAX : UINT16_MAX));
}
