#include "base/numbers.h"
#include "io/codecs/png_file.h"
#include "io/codecs/stb.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, PNG_MAGIC, PNG_MAGIC_SIZE) == 0;
}

static bool read_png(decoding *job, srcnn_error *error)
{
    png_shape shape = {0};
    if (!png_read_chunks(job, &shape, error))
        return false;
#ifdef HAVE_LIBPNG
    return decoding_allocate(job, shape.width, shape.height, shape.channels,
                             shape.depth == 16 ? SRCNN_U16 : SRCNN_U8, error) &&
           libpng_read(job, &shape, error);
#else
    if (shape.depth == 16)
        note_loss(job->lost, "8 of 16 bits are lost; install libpng-dev and build srcnn again");
    return stb_read(job, shape.width, shape.height, shape.channels, error);
#endif
}

#ifndef HAVE_ISAL
static bool write_through_stb(encoding *job, srcnn_error *error)
{
    return stb_write(job, STB_PNG, error);
}

/* The pixels, the same filtered, and a stream that may be as large in a buffer that doubles. */
static size_t stb_writing_bytes(const srcnn_image *shape, int quality)
{
    return size_product(encoding_whole_bytes(shape, quality), 4);
}
#endif

#define BEYOND_STB (CARRIES_16_BITS | CARRIES_METADATA | CARRIES_COLOUR_TAGS | CARRIES_EXTRAS)

const codec png_codec = {
    .name = "PNG",
    .extensions = "png apng",
    .recognise = recognise,
    .read = read_png,
    .max_side = SRCNN_MAX_SIDE,
#ifdef HAVE_ISAL
    .write = isal_write_png,
    .carries = CARRIES_GREY | CARRIES_ALPHA | BEYOND_STB,
#else
    .write = write_through_stb,
    .carries = CARRIES_GREY | CARRIES_ALPHA,
    .writing_bytes = stb_writing_bytes,
    .max_bytes = STB_MAX_BYTES,
    .package = "libisal-dev",
    .package_adds = BEYOND_STB,
#endif
};
