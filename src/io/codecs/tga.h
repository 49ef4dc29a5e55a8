/* Truevision's TGA. stb writes it, but would misread a palette's offset and one bit of alpha. */
#pragma once

#include "io/codec.h"

/* Offsets in the header. */
enum {
    TGA_LABEL_SIZE = 0,
    TGA_HAS_PALETTE = 1,
    TGA_KIND = 2,
    TGA_PALETTE_START = 3,
    TGA_PALETTE_COUNT = 5,
    TGA_PALETTE_BITS = 7,
    TGA_WIDTH = 12,
    TGA_HEIGHT = 14,
    TGA_BITS = 16,
    TGA_FLAGS = 17,
    TGA_HEADER_SIZE = 18,
};

enum { TGA_INDEXED = 1, TGA_COLOUR = 2, TGA_GREY = 3, TGA_RUN_LENGTH = 8 };

enum {
    TGA_ALPHA_BITS = 0x0F,
    TGA_RIGHT_TO_LEFT = 0x10,
    TGA_TOP_DOWN = 0x20,
    TGA_INTERLEAVED = 0xC0
};

bool read_tga(decoding *job, srcnn_error *error);
