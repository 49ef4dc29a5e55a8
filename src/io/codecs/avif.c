#include "base/numbers.h"
#include "io/codecs/avif_file.h"
#include "io/codecs/boxes.h"

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return has_any_brand(head, "avif avis");
}

/* Measured with libavif 0.11 and libaom 3.6, on noise. */
static size_t writing_bytes(const srcnn_image *shape, int quality)
{
    (void)quality;
    return size_product(image_bytes(shape), 20);
}

const codec avif_codec = {
    .name = "AVIF",
    .extensions = "avif",
    .recognise = recognise,
    .max_side = 16384, /* libavif reads no more than this squared */
    .writing_bytes = writing_bytes,
    .frames_held = 100, /* libaom looks far ahead */
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_16_BITS | CARRIES_METADATA |
               CARRIES_COLOUR_TAGS | CARRIES_ANIMATION,
#ifdef HAVE_LIBAVIF
    .open_reading = libavif_open_reading,
    .read = libavif_read,
    .close_reading = libavif_close_reading,
    .open_writing = libavif_open_writing,
    .write = libavif_write,
    .finish_writing = libavif_finish_writing,
    .close_writing = libavif_close_writing,
#else
    .package = "libavif-dev",
#endif
};
