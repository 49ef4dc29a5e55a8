/* The table of file formats. */
#pragma once

#include "io/decoding.h"
#include "io/encoding.h"

struct codec {
    const char *name;
    const char *extensions; /* lower case, separated by spaces, the usual one first */
    bool (*recognise)(const uint8_t head[HEAD_SIZE]);
    bool (*read)(decoding *job, srcnn_error *error);  /* NULL if it cannot be read */
    bool (*write)(encoding *job, srcnn_error *error); /* NULL if it cannot be written */

    /* What `write` can store. */
    int max_side;
    double max_bytes; /* of pixels; 0 for no limit */
    bool has_alpha, has_16_bits;
};

extern const codec jpeg_codec, png_codec, bmp_codec, pnm_codec, tga_codec;

/* The format that a file's first bytes show, or NULL. */
const codec *codec_by_content(const uint8_t head[HEAD_SIZE]);

/* The format with that extension, given without a dot and in any case, or NULL. */
const codec *codec_by_extension(const char *extension);

/* Fails, with the remedy, if this build cannot write the format. */
bool codec_check_writable(const codec *self, srcnn_error *error);

/* Fails, with the limit and the remedy, if the format cannot hold a picture of this shape. */
bool codec_check_size(const codec *self, const srcnn_image *shape, srcnn_error *error);
