/* A tile's two ends on the CPU: the network's input from the source, and the result from its
 * output. */
#pragma once

#include "engine/plan.h"

/* A row of maps: channel c starts `pitch` floats after channel c - 1. */
typedef struct map_row {
    float *samples;
    size_t pitch;
} map_row;

/* Starts as all zeros, and may be reused. */
typedef struct tile_ends {
    const tile *part;
    int cell;
    rect input_area;
    resampler input, bicubic, base;
    buffer storage;
    float *pixels, *base_pixels;
} tile_ends;

/* The maps have a pixel for `cell` of the result's, and the input has that margin. */
bool ends_start(tile_ends *self, const tile *part, int cell, int margin, srcnn_error *error);

/* Rows past the last repeat it. */
void ends_take_input(const tile_ends *self, int y, map_row input);

/* Writes the result's rows for row `y` of the output. */
void ends_finish(const tile_ends *self, int y, map_row output);

void ends_free(tile_ends *self);
