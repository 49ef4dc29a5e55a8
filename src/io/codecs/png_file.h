#pragma once

#include "io/codec.h"

#define PNG_MAGIC "\x89PNG\r\n\x1A\n"
#define PNG_XMP_KEY "XML:com.adobe.xmp"

enum { PNG_MAGIC_SIZE = 8, PNG_HEADER_SIZE = 13, PNG_IS_COLOUR = 2, PNG_IS_ALPHA = 4 };

typedef struct png_shape {
    int64_t width, height;
    int depth, channels; /* with a palette expanded, and a colour key as alpha */
} png_shape;

/* Walks the whole file, with or without libpng: checks its chunks, and keeps their metadata. */
bool png_read_chunks(decoding *job, png_shape *shape, srcnn_error *error);

/* Takes the metadata out of a tEXt, zTXt or iTXt chunk. Sets `taken` if there was any. */
bool png_read_text(const char *type, const buffer *chunk, metadata *meta, bool *taken,
                   srcnn_error *error);

/* Appends what a zlib stream holds. Sets `sound` unless it is damaged or too large. */
bool png_inflate(const uint8_t *bytes, size_t size, buffer *contents, bool *sound,
                 srcnn_error *error);

uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size);

bool libpng_read(decoding *job, srcnn_error *error);
bool isal_write_png(encoding *job, srcnn_error *error);
