/* A frame of video to and from RGB, for models that see colour. */
#pragma once

#include "image/frame.h"

/* Starts as all zeros but for `resizer`, and keeps its memory from frame to frame. */
typedef struct frame_converter {
    srcnn_upscaler *resizer;
    buffer rows;
} frame_converter;

/* `rgb` is floats of the frame's size. They are not clamped, so that no level of a frame is lost.
 */
bool frame_to_rgb(frame_converter *self, const srcnn_frame *frame, const srcnn_image *rgb,
                  srcnn_error *error);

/* Spoils `rgb`. */
bool frame_from_rgb(frame_converter *self, const srcnn_image *rgb, const srcnn_frame *frame,
                    srcnn_error *error);
