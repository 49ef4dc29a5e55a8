/* Reading and writing through stb, whole and in 8 bits, with the checks that stb leaves out. */
#pragma once

#include "io/codec.h"

/* stb counts bytes in an int, and its PNG writer doubles a buffer of up to that size. */
#define STB_MAX_BYTES 7e8

/* stb's own look at a header can miss a colour key, so callers say what they found in it. */
bool stb_read(decoding *job, int64_t width, int64_t height, int channels, srcnn_error *error);

typedef enum stb_format { STB_JPEG, STB_PNG, STB_TGA } stb_format;

bool stb_write(encoding *job, stb_format format, srcnn_error *error);
