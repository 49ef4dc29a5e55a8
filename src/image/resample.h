/* Resampling on pixel centres, with edges repeated. A filter is widened when it shrinks. */
#pragma once

#include "image/image.h"

/* The cubic is Keys' (a = -0.5). The nearest pixel is never widened, and so never mixed. */
typedef enum filter_kind { CUBIC_FILTER, LINEAR_FILTER, NEAREST_FILTER } filter_kind;

/* How one axis of a target lies over its source. */
typedef struct axis {
    double origin; /* where the target's first edge falls, in source pixels */
    double step;   /* source pixels for each target pixel */
    int size;      /* of the target; positions outside it repeat its edge */
    int skipped;   /* source pixels that lie before the view that is handed over */
    filter_kind filter;
    bool folds; /* taps past an edge come round from the other; each must cover the whole source */
} axis;

/* The source pixels under one target pixel, as if the source had no edges. */
int axis_tap_count(axis along);

typedef struct span {
    int first, count;
} span;

/* The source pixels, out of `source_size`, that a span of the target is made from. */
span axis_source_span(axis along, span target, int source_size);

/* For each target pixel, `count` weights for consecutive source pixels. Borders are folded in. */
typedef struct taps {
    int count;
    int *firsts;
    float *weights;
    buffer storage;
} taps;

/* Yields the rows of one rectangle of a target. Starts as all zeros, and may be reused. */
typedef struct resampler {
    taps across, down;
    size_t row_length;
    int first_source_row;
    float *stretched; /* the source's rows, already resampled across */
    buffer storage, source_row;
} resampler;

typedef enum resampled { ALL_CHANNELS, LUMA_ONLY } resampled;

bool resampler_start(resampler *self, const srcnn_image *source, resampled what, axis across,
                     axis down, rect area, srcnn_error *error);

/* Row `y` of the rectangle. */
void resampler_row(const resampler *self, int y, float *row);

void resampler_free(resampler *self);

double keys_cubic(double distance);
double filter_weight(filter_kind kind, double distance);
