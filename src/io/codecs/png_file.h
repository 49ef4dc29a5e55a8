#pragma once

#include "io/animation.h"
#include "io/codec.h"

#define PNG_MAGIC "\x89PNG\r\n\x1A\n"
#define PNG_XMP_KEY "XML:com.adobe.xmp"

enum {
    PNG_MAGIC_SIZE = 8,
    PNG_HEADER_SIZE = 13,
    PNG_IS_INDEXED = 1,
    PNG_IS_COLOUR = 2,
    PNG_IS_ALPHA = 4
};

/* An animation's chunks start with their number. Then its `fcTL` has these, at these places. */
enum { PNG_SEQUENCE_SIZE = 4, PNG_CONTROL_SIZE = 26 };
enum {
    FCTL_WIDTH = 4,
    FCTL_HEIGHT = 8,
    FCTL_X = 12,
    FCTL_Y = 16,
    FCTL_DELAY = 20,
    FCTL_DISPOSAL = 24,
    FCTL_BLEND = 25
};

enum { PNG_CHUNK_HEAD = 8, PNG_CHUNK_FRAME = 12, PNG_MAX_COLOURS = 256 };
enum {
    PNG_PREAMBLE_ROOM = PNG_MAGIC_SIZE + 3 * PNG_CHUNK_FRAME + PNG_HEADER_SIZE + 4 * PNG_MAX_COLOURS
};

typedef struct png_shape {
    int64_t width, height;
    int depth, channels; /* with a palette expanded, and a colour key as alpha */

    /* The signature and the chunks that the pixels need, in their proper order, which not every
     * file keeps to. The pixels follow at `pixels_at`. */
    uint8_t preamble[PNG_PREAMBLE_ROOM];
    size_t preamble_size;
    int64_t pixels_at;
} png_shape;

/* Walks the whole file, with or without libpng: checks its chunks, keeps their metadata, and lists
 * any frames, each `at` the chunk after its `fcTL`. */
bool png_read_chunks(decoding *job, png_shape *shape, animation *frames, srcnn_error *error);

/* Takes the metadata out of a tEXt, zTXt or iTXt chunk. Sets `taken` unless it is only text. */
bool png_read_text(const char *type, const buffer *chunk, metadata *meta, bool *taken,
                   srcnn_error *error);

/* Appends what a zlib stream holds. Sets `sound` unless it is damaged or too large. */
bool png_inflate(const uint8_t *bytes, size_t size, buffer *contents, bool *sound,
                 srcnn_error *error);

uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size);

/* Decodes the PNG that starts with `bytes` and goes on in `rest`. */
bool libpng_decode(const uint8_t *bytes, size_t size, FILE *rest, const srcnn_image *image,
                   srcnn_error *error);

bool libpng_open_reading(decoding *job, srcnn_error *error);
bool libpng_read(decoding *job, srcnn_error *error);
void libpng_close_reading(decoding *job);

bool isal_open_png(encoding *job, srcnn_error *error);
bool isal_write_png(encoding *job, srcnn_error *error);
bool isal_finish_png(encoding *job, srcnn_error *error);
void isal_close_png(encoding *job);
