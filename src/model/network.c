#include "model/network.h"

#include "base/numbers.h"

#include <stdatomic.h>

double network_multiply_adds(const network *self)
{
    double count = 0;
    for (int i = 0; i < self->node_count; i++)
        count += (double)node_weight_count(&self->nodes[i]);
    return count;
}

bool network_is_chain(const network *self)
{
    for (int i = 1; i < self->node_count; i++) {
        const node *link = &self->nodes[i];
        if (link->op != CONVOLVE || link->operand_count != 1 || link->operands[0] != i - 1)
            return false;
    }
    return true;
}

bool network_is_srcnn915(const network *self)
{
    const node *layers = &self->nodes[1];
    return self->node_count == 4 && network_is_chain(self) && network_colours(self) == 1 &&
           self->reads_enlarged && !self->zero_border && layers[0].kernel == 9 &&
           layers[0].outputs == SRCNN_FEATURES && is_relu(&layers[0].ending) &&
           layers[1].kernel == 1 && layers[1].outputs == SRCNN_MAPS && is_relu(&layers[1].ending) &&
           layers[2].kernel == 5 && is_linear(&layers[2].ending);
}

static uint64_t new_id(void)
{
    static atomic_ullong last_id;
    return ++last_id;
}

void network_start(network *self, int colours)
{
    self->id = new_id();
    self->range = 1;
    self->node_count = 1;
    self->nodes[0] = (node){.op = TAKE_INPUT, .outputs = colours, .kernel = 1, .ending = NO_ENDING};
}

static int longest_reach(const network *self)
{
    int reaches[COUNT_OF(self->nodes)] = {0};
    for (int i = 1; i < self->node_count; i++) {
        const node *next = &self->nodes[i];
        for (int j = 0; j < next->operand_count; j++)
            reaches[i] = max_int(reaches[i], reaches[next->operands[j]] + next->kernel / 2);
    }
    return reaches[self->node_count - 1];
}

bool network_finish(network *self, const char *output_name, srcnn_error *error)
{
    int outputs = network_output(self)->outputs;
    int needed = network_colours(self) * network_cell(self) * network_cell(self);
    if (outputs != needed)
        return FAIL_DATA(error, "%s has %d channels; this scale and kind of model need %d",
                         output_name, outputs, needed);
    self->reach = longest_reach(self);
    return self->reach <= MAX_REACH ||
           FAIL(error, SRCNN_ERROR_LIMIT, "the kernels reach %d pixels in all; the limit is %d",
                self->reach, MAX_REACH);
}

bool network_copy(network *self, const network *original, srcnn_error *error)
{
    *self = *original;
    self->id = new_id();
    self->node_count = 0; /* only nodes that own their weights may be freed */
    for (int i = 0; i < original->node_count; i++) {
        self->node_count++;
        if (!node_copy(&self->nodes[i], &original->nodes[i], error))
            return false;
    }
    return true;
}

void network_free(network *self)
{
    for (int i = 0; i < self->node_count; i++)
        node_free(&self->nodes[i]);
    self->node_count = 0;
}
