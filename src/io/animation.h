/* Reading GIF, APNG and WebP, which all store each frame as a patch to lay on a canvas. */
#pragma once

#include "io/decoding.h"

/* What becomes of a patch's area once its frame has been shown, as APNG numbers it. */
typedef enum disposal { LEAVE, CLEAR, RESTORE } disposal;

typedef struct patch {
    rect area; /* what lies off the canvas is not shown */
    rational delay;
    bool has_alpha;
    bool blends; /* else it replaces what is there, with its alpha */
    disposal disposal;

    int64_t at; /* its place in the file, or its number there */
    int key;    /* a GIF's transparent colour */
} patch;

/* Starts as all zeros but for the canvas's size, sample type and colour channels in `shape`. */
typedef struct animation {
    srcnn_image shape;
    sequence found;
    buffer patches;
    bool may_be_clear; /* anywhere on the canvas, after the last patch that was added */
    bool first_has_alpha, any_has_alpha;

    srcnn_image canvas, saved;
    buffer canvas_storage, saved_storage, patch_storage;
} animation;

/* A codec adds every patch, sets `found.plays`, and announces `found`. */
bool animation_add(animation *self, const decoding *job, const patch *next, srcnn_error *error);

/* Fills zeroed pixels of the patch's size, which always have alpha. */
typedef bool patch_reader(decoding *job, const patch *which, const srcnn_image *pixels,
                          srcnn_error *error);

/* Makes the job's next frame. It has alpha only if some frame may need that. */
bool animation_read(animation *self, decoding *job, patch_reader *read, srcnn_error *error);

void animation_free(animation *self);
