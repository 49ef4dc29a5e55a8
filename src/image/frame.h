/* Views of a video's planes. */
#pragma once

#include "image/image.h"

/* How chroma samples lie along one axis. */
typedef struct chroma_axis {
    int factor;    /* luma samples for each */
    double siting; /* where one is, from 0 to `factor`, among the luma samples that it serves */
} chroma_axis;

chroma_axis chroma_across(const srcnn_frame *frame);
chroma_axis chroma_down(const srcnn_frame *frame);

typedef struct level_range {
    int low, high;
} level_range;

/* From black to white, or between the strongest colours. */
level_range nominal_levels(const srcnn_frame *frame, int plane);

static inline int plane_count(const srcnn_frame *frame)
{
    return frame->chroma == SRCNN_CHROMA_NONE ? 1 : 3;
}

/* As a grey picture, whose samples may leave high bits unused. */
srcnn_image frame_plane(const srcnn_frame *frame, int plane);

/* The bytes that the planes take without padding. */
size_t frame_bytes(const srcnn_frame *frame);

/* Gives a frame of known format its planes, one straight after another in `storage`. */
bool frame_place(srcnn_frame *frame, buffer *storage, srcnn_error *error);
