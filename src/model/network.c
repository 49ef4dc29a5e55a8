#include "model/network.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

bool layer_shares(const layer *self, layer *shares, srcnn_error *error)
{
    int places = self->kernel * self->kernel;
    *shares =
        (layer){self->inputs, places, 1, allocate(layer_weight_count(self), sizeof(float), error),
                allocate((size_t)places, sizeof(float), error)};
    for (int i = 0; shares->weights && i < places * self->inputs; i++)
        shares->weights[i] = self->weights[i % self->inputs * places + i / self->inputs];
    return shares->weights && shares->biases;
}

void layer_free(layer *self)
{
    free(self->weights);
    free(self->biases);
}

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

/* Both conversions are linear, so the outer layers can absorb them. */
void network_absorb_levels(network *self, double offset, double gain)
{
    layer *first = &self->layers[0], *last = &self->layers[self->layer_count - 1];
    size_t taps = layer_weight_count(first) / first->outputs;
    for (size_t i = 0; i < layer_weight_count(first); i++) {
        first->biases[i / taps] += (float)(offset * first->weights[i]);
        first->weights[i] = (float)(gain * first->weights[i]);
    }
    for (size_t i = 0; i < layer_weight_count(last); i++)
        last->weights[i] = (float)(last->weights[i] / gain);
    for (int i = 0; i < last->outputs; i++)
        last->biases[i] = (float)((last->biases[i] - (self->yields_luma ? offset : 0)) / gain);
}

uint64_t network_new_id(void)
{
    static atomic_ullong last_id;
    return ++last_id;
}

static float *duplicate(const float *values, size_t count, srcnn_error *error)
{
    float *copy = allocate(count, sizeof *copy, error);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

bool network_copy(network *self, const network *original, srcnn_error *error)
{
    *self = *original;
    self->id = network_new_id();
    bool sound = true;
    for (layer *next = self->layers; next < self->layers + self->layer_count; next++) {
        next->weights = duplicate(next->weights, layer_weight_count(next), error);
        next->biases = duplicate(next->biases, (size_t)next->outputs, error);
        sound = sound && next->weights && next->biases;
    }
    return sound;
}

void network_free(network *self)
{
    for (int i = 0; i < self->layer_count; i++)
        layer_free(&self->layers[i]);
    self->layer_count = 0;
}
