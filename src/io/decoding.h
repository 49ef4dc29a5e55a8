/* Reading a picture: what the caller sets up, and what codecs share. */
#pragma once

#include "io/files/input.h"
#include "io/losses.h"

typedef struct decoding {
    FILE *file;
    picture *result;
    losses *lost;
    double max_pixels;
    bool alpha_is_data; /* so that it means something even if it is zero throughout */

    /* What a codec needs beside the pixels while it reads. It says so before it declares them. */
    size_t scratch_bytes;

    /* Hears the upright shape before its pixels are allocated, and may refuse it or wait. */
    bool (*admit)(void *context, const srcnn_image *shape, size_t scratch_bytes,
                  srcnn_error *error);
    void *context;

    bool only_size, size_passed; /* for check_header() */
} decoding;

/* Fills `job->result` with an upright picture, which must be freed even if this fails. */
bool decode(decoding *job, const input_file *from, srcnn_error *error);

/* For an input that may be only the start of a picture: fails if that shows a size past the limits,
 * and sets `passed` if it shows one within them. */
bool check_header(const input_file *from, double max_pixels, bool *passed, srcnn_error *error);

/* Refuses a size that is past the limits. */
bool check_source_size(int64_t width, int64_t height, double max_pixels, srcnn_error *error);

/* For a codec that has much to read between the size and decoding_declare(). */
bool decoding_check_size(decoding *job, int64_t width, int64_t height, srcnn_error *error);

/* A codec declares the shape once, after reading the metadata and before any large allocation. */
bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error);

/* Declares the shape, and gives the picture zeroed pixels. */
bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error);

/* For formats whose writers often leave alpha zero throughout, to mean that there is none. */
bool drop_unused_alpha(const decoding *job, srcnn_error *error);

/* `what` is "frames", "pages" or the like. */
void note_first_only(const decoding *job, const char *what);

/* Whether these are only zeros, erased bytes and white space. */
bool is_padding(const uint8_t *bytes, size_t size);

/* Notes that the file goes on from `start`, unless with nothing but padding. */
void note_trailer(const decoding *job, int64_t start);
