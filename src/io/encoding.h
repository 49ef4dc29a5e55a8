/* Writing a file's frames: what the caller sets up, and what codecs share. A codec pulls rows as it
 * needs them, so the result is whole in memory only where a format demands it. */
#pragma once

#include "io/files/files.h"
#include "io/losses.h"
#include "io/sequence.h"

enum { MAX_CODEC_OPTIONS = 32 };

/* A video's encoder, by FFmpeg's names. */
typedef struct encoder_choice {
    const char *name;                       /* NULL for the one that suits the format */
    const char *options[MAX_CODEC_OPTIONS]; /* each KEY=VALUE */
    int option_count;
} encoder_choice;

typedef struct encoding {
    FILE *file;
    const codec *format;
    const sequence *frames;

    /* Of the frame in hand, which at opening is the first. At finishing there is none. */
    srcnn_image shape; /* without pixels */
    const metadata *meta;
    rational delay;

    /* A video's frame comes whole, and not in bands. At opening there is none. */
    const picture *source, *result;
    rational pixel_aspect;
    const encoder_choice *encoder;
    bool strip;

    int quality, threads;
    losses *lost; /* noted before the first row is pulled, so that the caller may still refuse */

    /* Yields the next rows, which the codec may alter, and which last until the next call. */
    bool (*next_band)(void *context, srcnn_image *band, srcnn_error *error);
    void *context;

    srcnn_image unread;  /* the rest of the band in hand */
    long frames_written; /* and so the number of the one in hand, from 0 */
    void *state;         /* the codec's */
} encoding;

/* Close the job even if this fails. */
bool encoding_open(encoding *job, const codec *format, srcnn_error *error);
bool encoding_next(encoding *job, srcnn_error *error);
bool encoding_finish(encoding *job, srcnn_error *error);
void encoding_close(encoding *job);

/* Sees to it that `unread` has rows. */
bool encoding_fetch(encoding *job, srcnn_error *error);

/* Up to `most` of the next rows, and at least one. */
bool encoding_next_rows(encoding *job, int most, srcnn_image *rows, srcnn_error *error);

/* The next row, or NULL. */
void *encoding_next_row(encoding *job, srcnn_error *error);

/* A codec's `writing_bytes`, if it gathers the whole result and needs little else. */
size_t encoding_whole_bytes(const srcnn_image *shape, int quality);

/* Copies as many rows as `rows` has into `storage`, and points `rows` there. */
bool encoding_gather(encoding *job, srcnn_image *rows, buffer *storage, srcnn_error *error);
