/* Reading a picture: what the caller sets up, and what codecs share. */
#pragma once

#include "io/files/input.h"
#include "io/losses.h"

typedef struct decoding {
    FILE *file;
    picture *result;
    losses *lost;
    double max_pixels;

    /* Hears the upright shape before its pixels are allocated, and may refuse it or wait. */
    bool (*admit)(void *context, const srcnn_image *shape, srcnn_error *error);
    void *context;
} decoding;

/* Fills `job->result` with an upright picture, which must be freed even if this fails. */
bool decode(decoding *job, const input_file *from, srcnn_error *error);

/* Refuses a size that is past the limits. */
bool check_source_size(int64_t width, int64_t height, double max_pixels, srcnn_error *error);

/* A codec declares the shape once, after reading the metadata and before any large allocation. */
bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error);

/* Declares the shape, and gives the picture zeroed pixels. */
bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error);

/* `what` is "frames", "pages" or the like. */
void note_first_only(const decoding *job, const char *what);
