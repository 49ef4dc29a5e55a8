/* The ways of turning a network into launches. They call no Vulkan. */
#pragma once

#include "engine/schedule.h"
#include "engine/vulkan/shapes.h"

typedef struct matrix_network {
    const card *gpu;
    const tuning *limits;
    schedule order;          /* empty for the fused kernel */
    size_t *weights_offsets; /* room for one for each step */
    bool is_centred;         /* see centres.h */
    bool splits_input;       /* see srcnn915.c */
} matrix_network;

typedef struct method {
    bool (*pack)(matrix_network *self, const network *net, buffer *weights, srcnn_error *error);

    /* In the largest buffer of maps, and in all of them. */
    void (*count_bytes_a_pixel)(const matrix_network *self, int *largest, int *total);

    /* Appends all that take a tile from its source to its result. */
    bool (*list_launches)(const matrix_network *self, const tile *part, buffer *launches,
                          srcnn_error *error);

    bool (*refine)(matrix_network *self); /* as in engine.h; may be NULL */
} method;

extern const method matrix_srcnn915, matrix_step_by_step;
