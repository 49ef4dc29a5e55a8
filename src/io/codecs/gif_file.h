#pragma once

#include "io/animation.h"
#include "io/codec.h"

#define GIF_LOOP_NAME "NETSCAPE2.0"

/* Walks the file, with or without giflib: keeps its metadata, and lists its frames as far as they
 * are wanted. Each is `at` its descriptor, past the byte that announces that. */
bool gif_read_blocks(decoding *job, animation *frames, srcnn_error *error);

bool libgif_open_reading(decoding *job, srcnn_error *error);
bool libgif_read(decoding *job, srcnn_error *error);
void libgif_close_reading(decoding *job);

bool gif_open_writing(encoding *job, srcnn_error *error);
bool gif_write(encoding *job, srcnn_error *error);
bool gif_finish_writing(encoding *job, srcnn_error *error);
void gif_close_writing(encoding *job);
