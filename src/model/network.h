/* A chain of convolutions for one scale, as engines see it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { MAX_LAYERS = 64, MAX_CHANNELS = 256, MAX_KERNEL = 15, MAX_SCALE = 16, MAX_REACH = 128 };

typedef struct layer {
    int inputs, outputs, kernel;
    float *weights; /* (outputs, inputs, kernel, kernel) */
    float *biases;
} layer;

/* It works on luma from 0 to 1: a file's studio range is folded into the first and last layers. */
typedef struct network {
    uint64_t id; /* never reused, so that engines can keep what they prepared */
    int scale;
    bool reads_enlarged; /* else it reads the source, and yields a channel for each cell pixel */
    bool yields_luma;    /* else it yields a difference, to be added to luma */
    int layer_count;
    layer layers[MAX_LAYERS];
} network;

static inline size_t layer_weight_count(const layer *self)
{
    return (size_t)self->outputs * self->inputs * self->kernel * self->kernel;
}

static inline float layer_weight(const layer *self, int output, int input, int y, int x)
{
    return self->weights[((output * self->inputs + input) * self->kernel + y) * self->kernel + x];
}

/* Winograd's F(2, 3) makes two rows of a 3x3 layer from four rows of input, a to d, with four
 * lines of products for six. The lines take a - c, b + c, c - b and b - d. The upper row is then
 * lines 0 + 1 + 2, and the lower 1 - 2 - 3. */
enum { PAIR_LINES = 4, PAIR_BIAS_LINE = 1 };

static inline float line_weight(int line, const float three[3])
{
    return line == 0   ? three[0]
           : line == 3 ? three[2]
                       : (three[0] + (line == 1 ? three[1] : -three[1]) + three[2]) / 2;
}

static inline float pair_weight(const layer *self, int output, int input, int line, int x)
{
    float column[3];
    for (int y = 0; y < 3; y++)
        column[y] = layer_weight(self, output, input, y, x);
    return line_weight(line, column);
}

/* The same along the rows as well: 16 lines make a square of four pixels. */
static inline float square_weight(const layer *self, int output, int input, int down, int across)
{
    float row[3];
    for (int x = 0; x < 3; x++)
        row[x] = pair_weight(self, output, input, down, x);
    return line_weight(across, row);
}

/* With few channels, mixing the rows costs more than it saves. */
static inline bool pairing_pays(const layer *self)
{
    return self->kernel == 3 && self->inputs >= 8 && self->outputs >= 8;
}

/* Engines compute four outputs at a time, so a single one would leave most of them idle. Such a
 * layer runs as two: a 1x1 layer finds the share that a pixel gives at each place of the kernel, as
 * a channel apiece, and a gather adds those up, with the bias. */
static inline bool sharing_pays(const layer *self)
{
    return self->outputs == 1 && self->kernel > 1 && self->inputs > 4;
}

/* Makes the first of the two. Free it even if this fails. */
bool layer_shares(const layer *self, layer *shares, srcnn_error *error);
void layer_free(layer *self);

/* Result pixels, along a side, for each pixel of the plane that the layers work on. */
static inline int network_cell(const network *self)
{
    return self->reads_enlarged ? 1 : self->scale;
}

/* How far all kernels reach together, in pixels of that plane. */
int network_reach(const network *self);

/* The most channels that any layer yields. */
int network_widest(const network *self);

/* For each pixel of that plane. */
double network_multiply_adds(const network *self);

/* Reads a model file into a zeroed network. Free the network even if this fails. */
bool network_parse(network *self, const void *bytes, size_t size, srcnn_error *error);

/* Fills a zeroed network, which must be freed even if this fails. */
bool network_copy(network *self, const network *original, srcnn_error *error);

/* Makes the network take and give luma Y where it took and gave `offset` + `gain` Y. */
void network_absorb_levels(network *self, double offset, double gain);

uint64_t network_new_id(void);

void network_free(network *self);
