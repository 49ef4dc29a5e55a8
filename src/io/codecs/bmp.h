/* Windows bitmaps. stb cannot read run-length ones, and writes neither grey nor a resolution. */
#pragma once

#include "io/codec.h"

/* Offsets from the start of the file. */
enum {
    BMP_FILE_SIZE = 2,
    BMP_PIXELS_AT = 10,
    BMP_INFO = 14, /* the second header, which begins with its size */
    BMP_WIDTH = 18,
    BMP_HEIGHT = 22,
    BMP_PLANES = 26,
    BMP_BITS = 28,
    BMP_COMPRESSION = 30,
    BMP_PIXELS_SIZE = 34,
    BMP_PIXELS_PER_METRE = 38,
    BMP_COLOURS = 46,
    BMP_MASKS = 54,
    BMP_COLOUR_SPACE = 70,
    BMP_PRIMARIES = 74,
    BMP_GAMMAS = 110,
    BMP_PROFILE_AT = 126,
    BMP_PROFILE_SIZE = 130,
};

/* The sizes of the second header's versions. */
enum { BMP_OS2 = 12, BMP_V3 = 40, BMP_V4 = 108, BMP_V5 = 124 };

enum { BMP_PLAIN = 0, BMP_RLE8 = 1, BMP_RLE4 = 2, BMP_MASKED = 3, BMP_ALPHA_MASKED = 6 };

static inline size_t bmp_row_size(int64_t width, int bits)
{
    return (size_t)(width * bits + 31) / 32 * 4;
}

bool read_bmp(decoding *job, srcnn_error *error);
