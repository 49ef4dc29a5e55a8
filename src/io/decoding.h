/* Reading a file's frames: what the caller sets up, and what codecs share. */
#pragma once

#include "io/files/input.h"
#include "io/losses.h"
#include "io/sequence.h"

#include <stdatomic.h>

typedef struct decoding {
    FILE *file;
    const codec *format;
    const input_file *input; /* for a video in a pipe, whose head has been taken out */
    picture *result;         /* the frame being read */
    losses *lost;
    const codec *destination; /* frames after the first are read only if this holds them */
    bool first_only;          /* the user wants no others, so they are no loss */
    double max_pixels;
    int threads;        /* that a codec may use; 0 for one */
    bool alpha_is_data; /* so that it means something even if it is zero throughout */

    /* What a codec needs beside the pixels while it reads. It says so before it declares them. */
    size_t scratch_bytes;

    /* Hears each frame's upright shape before its pixels are allocated, and may refuse it or wait.
     * Of a video it hears once, and only the size. */
    bool (*admit)(void *context, const srcnn_image *shape, size_t scratch_bytes,
                  srcnn_error *error);
    void *context;

    sequence frames;       /* as far as they are wanted */
    long frames_read;      /* and so the number of the one being read, from 0 */
    bool ended;            /* a video's `read` sets this, and fails, if it finds no more */
    atomic_bool abandoned; /* set from any thread, to end a read that is waiting for data */
    void *state;           /* the codec's */

    metadata of_animation;       /* what its later frames take from the first */
    bool only_size, size_passed; /* for check_header() */
} decoding;

/* `job->result` is the picture that the first frame will go to. Close the job even if this fails.
 */
bool decoding_open(decoding *job, const input_file *from, srcnn_error *error);

/* Fills `job->result` with the next frame, upright. That picture starts as all zeros, or in a video
 * as an earlier frame, and must be freed even if this fails. Past the last frame it fails with
 * `ended` set, and no error. */
bool decoding_next(decoding *job, srcnn_error *error);

void decoding_close(decoding *job);

/* All three, for the first frame of a picture. */
bool decode(decoding *job, const input_file *from, srcnn_error *error);

/* For an input that may be only the start of a picture: fails if that shows a size past the limits,
 * and sets `passed` if it shows one within them. */
bool check_header(const input_file *from, double max_pixels, bool *passed, srcnn_error *error);

/* Refuses a size that is past the limits. */
bool check_source_size(int64_t width, int64_t height, double max_pixels, srcnn_error *error);

/* For a codec that has much to read between the size and decoding_declare(). */
bool decoding_check_size(decoding *job, int64_t width, int64_t height, srcnn_error *error);

/* A codec that finds several frames says so, before it declares the first. `job->frames` then tells
 * how many it will be asked for. Fails if those are past the limits. */
bool decoding_announce(decoding *job, const sequence *found, srcnn_error *error);

/* Whether counting further would change nothing about that. */
bool has_counted_enough(const decoding *job, const sequence *found);

/* Refuses parts, such as "frames", whose pixels together are past the limit. */
bool check_total_size(const decoding *job, double pixels, const char *parts, srcnn_error *error);

/* Announces a video, whose frames then need no declaring. */
bool decoding_announce_video(decoding *job, const video_format *found, srcnn_error *error);

/* A codec declares each frame's shape, after reading the metadata and before any large allocation.
 */
bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error);

/* Declares the shape, and gives the picture zeroed pixels. */
bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error);

/* For formats whose writers often leave alpha zero throughout, to mean that there is none. */
bool drop_unused_alpha(const decoding *job, srcnn_error *error);

/* `what` is "frames", "pages" or the like. `package` is the one that would read them, or NULL. */
void note_first_only(const decoding *job, const char *what, const char *package);

/* Whether these are only zeros, erased bytes and white space. */
bool is_padding(const uint8_t *bytes, size_t size);

/* Notes that the file goes on from `start`, unless with nothing but padding. */
void note_trailer(const decoding *job, int64_t start);
