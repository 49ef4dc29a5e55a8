/* A decoded file. */
#pragma once

#include "image/image.h"
#include "io/metadata.h"

typedef struct codec codec;

/* CMYK and alpha, which only a decoder ever sees. */
enum { MAX_PICTURE_CHANNELS = 5 };

/* Starts as all zeros. */
typedef struct picture {
    srcnn_image image; /* in 8 or 16 bits, with no padding between rows */
    buffer storage;
    const codec *format;
    metadata meta;
    bool lossy;
    int jpeg_quality; /* as its quantisation suggests, for lossy WebP too; 0 if not known */
} picture;

/* Changes a pixel of MAX_PICTURE_CHANNELS floats. */
typedef void pixel_editor(float *pixel, const void *context);

/* Edits every pixel, and keeps its first `channels` values. */
bool picture_edit(picture *self, int channels, pixel_editor *edit, const void *context,
                  srcnn_error *error);

/* Lays a picture with alpha over a colour, and keeps 1 or 3 channels. */
bool picture_flatten(picture *self, int colours, const float background[3], srcnn_error *error);

/* Gives the picture colour, and opaque alpha, if only the other has them. */
bool picture_widen(picture *self, const srcnn_image *other, srcnn_error *error);

/* For formats whose writers often leave the fourth byte zero: a wholly clear picture turns opaque.
 */
bool picture_drop_unused_alpha(picture *self, srcnn_error *error);

void picture_free(picture *self);
