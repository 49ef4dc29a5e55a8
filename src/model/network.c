#include "model/network.h"

#include "base/numbers.h"

#include <stdlib.h>

int network_reach(const network *self)
{
    int reach = 0;
    for (int i = 0; i < self->layer_count; i++)
        reach += self->layers[i].kernel / 2;
    return reach;
}

int network_widest(const network *self)
{
    int widest = 1;
    for (int i = 0; i < self->layer_count; i++)
        widest = max_int(widest, self->layers[i].outputs);
    return widest;
}

double network_multiply_adds(const network *self)
{
    double count = 0;
    for (int i = 0; i < self->layer_count; i++)
        count += (double)layer_weight_count(&self->layers[i]);
    return count;
}

void network_free(network *self)
{
    for (int i = 0; i < self->layer_count; i++) {
        free(self->layers[i].weights);
        free(self->layers[i].biases);
    }
    self->layer_count = 0;
}
