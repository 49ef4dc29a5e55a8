/* A stream is a chain of stages. Each yields rows of its picture on demand, from rows that it
 * pulls out of the stage before, so no picture between source and result is ever whole. */
#pragma once

#include "api/upscaler.h"

typedef struct stage stage;

/* A stage's latest rows, as floats. It slides down, and keeps what it can from call to call. */
typedef struct window {
    stage *from;
    srcnn_image held;
    int first_row;
    buffer storage;
} window;

enum { MAX_STAGE_INPUTS = 2 };

struct stage {
    srcnn_image picture; /* the size and channels; only the source has pixels */
    int row_multiple;    /* `fill` takes rows in whole groups of this many */
    int margin;          /* about how many rows more a network must compute for each `fill` */
    bool (*fill)(stage *self, int first_row, const srcnn_image *rows, srcnn_error *error);
    void (*release)(stage *self); /* may be NULL */
    size_t scratch_bytes;         /* that `fill` takes, where that is more than a few rows */
    window inputs[MAX_STAGE_INPUTS];
    stage *older;
};

/* Owns the stages. After a failure every function that adds one returns NULL, so that a chain can
 * be built without a check at each link. */
typedef struct chain {
    srcnn_upscaler *upscaler;
    bool is_deep; /* what it is filling will be kept in more than 8 bits */
    stage *newest;
    srcnn_error error;
} chain;

/* A zeroed struct of `size` bytes that begins with a stage, which is shaped like its input. */
void *chain_add(chain *self, size_t size, stage *input);
void chain_free(chain *self);

/* The rows that it is best to fill at a time. */
int stage_band_height(const stage *self);

/* About the memory that a stage and those before it take, to fill so many rows at a time. */
size_t stage_bytes(const stage *self, int rows);

/* A view of some rows, valid until the window's next use. */
bool window_rows(window *self, span rows, srcnn_image *view, srcnn_error *error);

stage *source_stage(chain *owner, const srcnn_image *source);
stage *network_stage(chain *owner, stage *input, const network *net);
stage *resize_stage(chain *owner, stage *input, axis across, axis down);
