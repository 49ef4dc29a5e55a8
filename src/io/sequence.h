/* What a file's frames are together. */
#pragma once

#include "io/picture.h"

typedef enum sequence_kind {
    STILL,
    ANIMATION, /* whole canvases of one shape, each with a delay; the first has the metadata */
    PAGES,     /* pictures that each have their own shape and metadata */
    VIDEO,     /* planes of one format, for as long as they come */
} sequence_kind;

/* The limits on an animation or on pages: their number, and their pixels together as a multiple of
 * the limit for one picture. A few bytes can claim a whole frame. */
enum { MAX_FRAMES = 10000, MAX_PIXELS_MULTIPLE = 4 };

/* Of the source. */
typedef struct video_format {
    srcnn_frame shape;     /* without planes */
    cicp colours;          /* as stated, or else as players would guess them */
    rational pixel_aspect; /* a pixel's width over its height; 0 if not stated */
    bool shown_sideways;   /* players turn it by a quarter */
    rational rate;         /* frames a second, on average */
    rational tick;         /* the seconds that frames' times are counted in */
    long expected_frames;  /* roughly; 0 if there is no telling */

    /* What only a writer of the same family understands. */
    const char *y4m_fields; /* all but the size, as they came */
    struct ffmpeg_source *container;
} video_format;

typedef struct sequence {
    sequence_kind kind;
    long count;    /* 0 if only the end will tell */
    double pixels; /* of all frames together */
    int plays;     /* how many times an animation runs; 0 for ever */
    video_format video;
} sequence;
