/* A graph of nodes for one scale. It works on samples from 0 to 1: a file's other ranges, gains
 * and offsets have become weights. */
#pragma once

#include "model/node.h"

#include <stdint.h>

enum { MAX_NODES = 256, MAX_SCALE = 16, MAX_REACH = 128 };

/* The input, and a change of levels at each end. */
enum { IMPLIED_NODES = 3 };

/* The enlargement of the source that the output is added to. */
typedef enum base_kind { NO_BASE, NEAREST_BASE, BILINEAR_BASE, BICUBIC_BASE } base_kind;

typedef struct network {
    uint64_t id; /* never reused, so that engines can keep what they prepared */
    int scale;
    bool reads_enlarged; /* else it reads the source, and yields channels for each cell pixel */
    bool zero_border;    /* else the input's edge pixels repeat, and no node pads */
    base_kind base;
    int reach;   /* of all kernels on the longest path, in pixels of the maps */
    float range; /* of its samples, from black to white: 1, unless it has absorbed other levels */
    int node_count;
    node nodes[MAX_NODES + IMPLIED_NODES]; /* first the input, and last the output */
} network;

/* 1 for luma, and 3 for RGB. */
static inline int network_colours(const network *self)
{
    return self->nodes[0].outputs;
}

static inline const node *network_output(const network *self)
{
    return &self->nodes[self->node_count - 1];
}

/* Result pixels, along a side, for each pixel of the maps. */
static inline int network_cell(const network *self)
{
    return self->reads_enlarged ? 1 : self->scale;
}

/* The output's channel for one colour of the pixel at (x, y) in its cell. */
static inline int output_channel(int cell, int colour, int x, int y)
{
    return (colour * cell + y) * cell + x;
}

/* For each pixel of the maps. */
double network_multiply_adds(const network *self);

/* Whether each node is a convolution of the one before, and of no other. */
bool network_is_chain(const network *self);

enum { SRCNN_FEATURES = 64, SRCNN_MAPS = 32 }; /* the outputs of its first two layers */

/* Whether it is the paper's network of 9x9, 1x1 and 5x5 kernels, which GPUs run in one kernel. */
bool network_is_srcnn915(const network *self);

/* Gives a zeroed network its input. */
void network_start(network *self, int colours);

/* Settles the reach once all nodes are there, and checks that and the output's channels. */
bool network_finish(network *self, const char *output_name, srcnn_error *error);

/* Fills `self`, which must be freed even if this fails. */
bool network_copy(network *self, const network *original, srcnn_error *error);

void network_free(network *self);
