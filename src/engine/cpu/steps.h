/* A network as calls of the kernel, with weights packed in the order that it reads them. */
#pragma once

#include "model/network.h"

/* One value that a step reads for each pixel: a channel of the step before, at an offset. */
typedef struct tap {
    int channel, x, y;
} tap;

typedef struct step {
    int window; /* the side of the square that the taps lie in */
    int tap_count, block_count;
    bool relu;
    tap *taps;
    float *weights;
} step;

enum { MAX_STEPS = 2 * MAX_LAYERS };

typedef struct step_list {
    int count;
    step steps[MAX_STEPS];
} step_list;

/* Fills a zeroed list. Free it even if this fails. */
bool steps_pack(step_list *list, const network *net, srcnn_error *error);
void steps_free(step_list *list);
