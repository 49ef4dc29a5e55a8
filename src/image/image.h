/* Views of pixels, and samples to and from floats. */
#pragma once

#include "base/memory.h"

typedef struct rect {
    int x, y, width, height;
} rect;

static inline size_t sample_bytes(srcnn_sample sample)
{
    return sample == SRCNN_U8 ? 1 : sample == SRCNN_U16 ? 2 : 4;
}

static inline size_t pixel_bytes(const srcnn_image *image)
{
    return (size_t)image->channels * sample_bytes(image->sample);
}

static inline size_t row_bytes(const srcnn_image *image)
{
    return (size_t)image->width * pixel_bytes(image);
}

static inline void *pixel_at(const srcnn_image *image, int x, int y)
{
    return (uint8_t *)image->pixels + (size_t)y * image->stride + (size_t)x * pixel_bytes(image);
}

static inline bool has_alpha(const srcnn_image *image)
{
    return image->channels % 2 == 0;
}

static inline int colour_channels(const srcnn_image *image)
{
    return image->channels - has_alpha(image);
}

static inline bool have_same_shape(const srcnn_image *a, const srcnn_image *b)
{
    return a->width == b->width && a->height == b->height && a->channels == b->channels;
}

static inline float luma_of(const float *pixel, int channels)
{
    return channels < 3 ? pixel[0] : 0.299f * pixel[0] + 0.587f * pixel[1] + 0.114f * pixel[2];
}

/* The bytes that the pixels take without padding. */
size_t image_bytes(const srcnn_image *image);

/* Gives an image of known size and format its pixels and stride, in `storage`. */
bool image_place(srcnn_image *image, buffer *storage, srcnn_error *error);

srcnn_image image_crop(const srcnn_image *image, rect area);
srcnn_image image_rows(const srcnn_image *image, int first, int count);

/* Between images of one width and channel count; `to` may have rows to spare. Converts the samples
 * if their types differ. */
void image_copy(const srcnn_image *from, const srcnn_image *to);

/* Whether every pixel's last channel is `level`. */
bool alpha_is_all(const srcnn_image *image, float level);

/* `count` pixels from (x, y) rightwards. Storing integers clamps, and rounds to nearest. */
void image_load(const srcnn_image *image, int x, int y, int count, float *values);
void image_store(const srcnn_image *image, int x, int y, int count, const float *values);
