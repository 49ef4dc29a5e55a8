#include "base/numbers.h"
#include "io/codecs/png_file.h"
#include "io/codecs/stb.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, PNG_MAGIC, PNG_MAGIC_SIZE) == 0;
}

#ifndef HAVE_LIBPNG
static bool read_through_stb(decoding *job, srcnn_error *error)
{
    png_shape shape = {0};
    animation frames = {0};
    bool sound = png_read_chunks(job, &shape, &frames, error);
    if (frames.found.count > 1)
        note_first_only(job, "frames", "libpng-dev");
    if (shape.depth == 16)
        note_loss(job->lost, "8 of 16 bits are lost; install libpng-dev and build srcnn again");
    animation_free(&frames);
    return sound && stb_read(job, shape.width, shape.height, shape.channels, error);
}
#endif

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

#define BEYOND_STB \
    (CARRIES_16_BITS | CARRIES_METADATA | CARRIES_COLOUR_TAGS | CARRIES_EXTRAS | CARRIES_ANIMATION)

const codec png_codec = {
    .name = "PNG",
    .extensions = "png apng",
    .recognise = recognise,
    .max_side = SRCNN_MAX_SIDE,
#ifdef HAVE_LIBPNG
    .open_reading = libpng_open_reading,
    .read = libpng_read,
    .close_reading = libpng_close_reading,
#else
    .read = read_through_stb,
#endif
#ifdef HAVE_ISAL
    .open_writing = isal_open_png,
    .write = isal_write_png,
    .finish_writing = isal_finish_png,
    .close_writing = isal_close_png,
    .frames_held = 2,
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
