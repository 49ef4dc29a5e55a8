/* The boxes that HEIF and AVIF files are made of, for what their libraries do not tell. */
#pragma once

#include "io/codec.h"

typedef struct box {
    const uint8_t *contents; /* NULL if there is no such box */
    size_t size;
} box;

/* Whether a file's first brand is among `brands`, which have spaces between them. */
bool has_main_brand(const uint8_t head[HEAD_SIZE], const char *brands);

/* Whether that, or any of the further brands that its head has room for, is. */
bool has_any_brand(const uint8_t head[HEAD_SIZE], const char *brands);

/* The first box at a path such as "moov/trak". */
box box_find(box parent, const char *path);

/* Reads the job's file into `file`. Fails if it is cut off or states a size past the limits, and
 * notes what both libraries would pass over. */
bool boxes_read(decoding *job, buffer *file, srcnn_error *error);

/* How often an animation runs, or 0 for ever. libavif tells this only from version 1.0. */
int boxes_count_plays(const buffer *file);
