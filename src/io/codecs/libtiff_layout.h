/* How a TIFF's page stores its pixels. */
#pragma once

#include "io/codecs/libtiff.h"

typedef struct tiff_layout {
    TIFF *tiff;
    uint32_t width, height, block_width, block_height; /* a block is a strip or a tile */
    uint16_t bits, format, samples, photometric, compression;
    bool planar, premultiplied;
    int colours, kept; /* samples of a pixel: those of its colour, and those with alpha too */
    const uint16_t *palette[3];
    int palette_bits;

    srcnn_image image; /* where the samples go */
    bool rounded;      /* some sample had more digits than a float */
} tiff_layout;

/* Refuses, by name, a kind that we cannot read. */
bool tiff_read_layout(TIFF *tiff, tiff_layout *layout, srcnn_error *error);

static inline bool tiff_is_lab(const tiff_layout *self)
{
    return self->photometric == PHOTOMETRIC_CIELAB || self->photometric == PHOTOMETRIC_ICCLAB;
}

/* The type that holds its samples. */
srcnn_sample tiff_sample_type(const tiff_layout *self);

/* Puts `count` pixels of a block's row, or one plane of them, at (x, y). */
void tiff_unpack_row(tiff_layout *self, const uint8_t *row, int plane, int x, int y, int count);

/* Converts the unpacked samples to grey or RGB from 0 to 1, with plain alpha. */
bool tiff_finish_samples(const tiff_layout *self, decoding *job, srcnn_error *error);
