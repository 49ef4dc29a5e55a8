#pragma once

#include "io/codec.h"

enum { WEBP_LOSSLESS = 100 }; /* as a quality */

bool libwebp_open_reading(decoding *job, srcnn_error *error);
bool libwebp_read(decoding *job, srcnn_error *error);
void libwebp_close_reading(decoding *job);

bool libwebp_open_writing(encoding *job, srcnn_error *error);
bool libwebp_write(encoding *job, srcnn_error *error);
bool libwebp_finish_writing(encoding *job, srcnn_error *error);
void libwebp_close_writing(encoding *job);

/* The JPEG quality that harms a picture as much as this lossy frame's quantisers do. */
int vp8_jpeg_quality(const uint8_t *frame, size_t size);
