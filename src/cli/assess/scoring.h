/* One original, reduced and scored as the super-resolution papers do. */
#pragma once

#include "base/pool.h"
#include "io/picture.h"

typedef struct score {
    double psnr, ssim;
} score;

/* Starts as all zeros. */
typedef struct specimen {
    picture original; /* the caller loads it */
    int scale;
    srcnn_image truth; /* the original, cut at the right and bottom to a multiple of the scale */
    picture reduced;
    srcnn_image enlarged; /* for the caller to fill from `reduced` */
    buffer enlarged_storage, planes[2];
} specimen;

/* Reduces with bicubic to 8 bits, and then through JPEG unless `jpeg_quality` is 0. */
bool specimen_prepare(specimen *self, srcnn_upscaler *resizer, int scale, int jpeg_quality,
                      srcnn_error *error);

/* On studio-range luma in whole levels, or on grey as it is, without a border of `scale` pixels. */
bool specimen_score(specimen *self, pool *threads, score *found, srcnn_error *error);

void specimen_free(specimen *self);
