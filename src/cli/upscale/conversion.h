/* A file's frames on their way from decoder to encoder. */
#pragma once

#include "cli/upscale/task.h"

/* Reads `from`, and writes its enlargement to `to`. */
bool convert_frames(task *owner, const input_file *from, const codec *format, FILE *to);

/* ---- Between the loop and the two ways that a frame can take ---- */

typedef struct conversion {
    task *owner;
    const settings *given;
    const codec *format; /* of the result */
    decoding reading;
    encoding writing;
    const srcnn_model *model;
    int lane_count; /* frames that may be in hand at once; 1, unless `admit` raises it */
    void *state;    /* the way's */
} conversion;

/* One thread's frame. */
typedef struct lane {
    picture source;
    picture result; /* of a video */
} lane;

typedef struct frame_way {
    /* Before the source is opened. If this succeeds, `close` will be called. */
    bool (*open)(conversion *whole, const codec *source, srcnn_error *error);

    /* As in `decoding`, with the conversion as its context. It sets the result's shape. */
    bool (*admit)(void *context, const srcnn_image *source, size_t scratch_bytes,
                  srcnn_error *error);

    /* Readies a frame that has just been read. One lane does this at a time. */
    bool (*prepare)(conversion *whole, lane *next, srcnn_error *error);

    /* Sets the engine to work, while other lanes do too. */
    bool (*enlarge)(conversion *whole, lane *next, srcnn_error *error);

    /* After a frame, whether or not it was written; and after the last. */
    void (*release)(conversion *whole, lane *done);
    void (*close)(conversion *whole);
} frame_way;

/* A picture's result is made band by band, as the encoder pulls it. A video's is made whole. */
extern const frame_way in_bands, in_planes;
