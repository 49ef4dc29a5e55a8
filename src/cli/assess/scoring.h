/* One original, reduced and scored as the super-resolution papers do. */
#pragma once

#include "base/pool.h"
#include "io/picture.h"

typedef struct score {
    double psnr, ssim; /* of luma */
    double rgb_psnr;
} score;

/* Starts as all zeros. */
typedef struct specimen {
    picture original; /* the caller loads it */
    int scale;
    srcnn_image truth;    /* the original, cut at the right and bottom to a multiple of the scale */
    picture reduced;      /* the caller may load this too */
    srcnn_image enlarged; /* for the caller to fill from `reduced` */
    buffer enlarged_storage, parts[2];
} specimen;

/* The whole scale at which one picture is a small copy of another, or else 0. */
int scale_between(const srcnn_image *small, const srcnn_image *original);

/* Unless `reduced` is loaded, reduces with bicubic to 8 bits, and then through JPEG unless
 * `jpeg_quality` is 0. */
bool specimen_prepare(specimen *self, srcnn_upscaler *resizer, int scale, int jpeg_quality,
                      srcnn_error *error);

/* In whole levels, without a border of `scale` pixels. Luma has studio range; grey is as it is. */
bool specimen_score(specimen *self, pool *threads, score *found, srcnn_error *error);

void specimen_free(specimen *self);
