/* Reading a picture: what the caller sets up, and what codecs share. */
#pragma once

#include "io/input.h"
#include "io/losses.h"

typedef struct decoding {
    FILE *file;
    picture *result;
    losses *lost;
    double max_pixels;

    /* Hears the picture's shape before its pixels are allocated, and may refuse it or wait. */
    bool (*admit)(void *context, const srcnn_image *shape, srcnn_error *error);
    void *context;
} decoding;

/* Fills `job->result`, which must be freed even if this fails. */
bool decode(decoding *job, const input_file *from, srcnn_error *error);

/* A codec declares the shape as soon as it knows it, and before any large allocation. */
bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error);

/* Declares the shape, and gives the picture zeroed pixels. */
bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error);
