/* How two images of one size and channel count differ. Their sample types need not match. */
#pragma once

#include "base/pool.h"
#include "image/image.h"

/* Running totals, in 16-bit steps so that they are exact. Starts as all zeros. */
typedef struct difference {
    uint64_t samples, differing;
    double squares;
    int largest;
} difference;

void difference_add(difference *self, const srcnn_image *a, const srcnn_image *b);

/* In 8-bit levels, so 16-bit samples give fractions. */
double difference_largest(const difference *self);

/* In dB; infinite where nothing differs. */
double difference_psnr(const difference *self);

/* Fills `to`, which has their colour channels, with the differences times `gain`. One in alpha
 * shows in every colour. */
void difference_draw(const srcnn_image *a, const srcnn_image *b, double gain,
                     const srcnn_image *to);

/* Wang et al.'s structural similarity, over all channels: an 11x11 Gaussian window of sigma 1.5,
 * at every place where it fits. The window is cut down to fit a smaller image. */
bool ssim(const srcnn_image *a, const srcnn_image *b, pool *threads, double *mean,
          srcnn_error *error);
