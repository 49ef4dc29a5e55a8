#include "model/node.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Points `*values` at a copy of them, unless there are none. */
static bool duplicate(float **values, size_t count, srcnn_error *error)
{
    const float *original = *values;
    if (!original)
        return true;
    *values = allocate(count, sizeof(float), error);
    if (*values)
        memcpy(*values, original, count * sizeof(float));
    return *values != NULL;
}

bool node_copy(node *self, const node *original, srcnn_error *error)
{
    *self = *original;
    bool weights = duplicate(&self->weights, node_weight_count(self), error);
    bool constants = duplicate(&self->constants, (size_t)self->outputs, error);
    bool slopes = duplicate(&self->ending.slopes, (size_t)self->outputs, error);
    return weights && constants && slopes;
}

bool node_identity(node *self, int operand, int channels, srcnn_error *error)
{
    *self = convolution_of(operand, channels, channels, 1);
    self->weights = allocate(node_weight_count(self), sizeof(float), error);
    self->constants = allocate((size_t)channels, sizeof(float), error);
    for (int i = 0; self->weights && i < channels; i++)
        self->weights[i * channels + i] = 1;
    return self->weights && self->constants;
}

void node_free(node *self)
{
    free(self->weights);
    free(self->constants);
    free(self->ending.slopes);
}
