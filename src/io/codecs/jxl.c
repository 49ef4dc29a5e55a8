#include "base/numbers.h"
#include "io/codecs/jxl_file.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "\xFF\x0A", 2) == 0 || memcmp(head, "\0\0\0\x0CJXL ", 8) == 0;
}

/* Measured with libjxl 0.7, on noise. */
static size_t writing_bytes(const srcnn_image *shape, int quality)
{
    (void)quality;
    return size_product((size_t)shape->width * 110, (size_t)shape->height);
}

const codec jxl_codec = {
    .name = "JPEG XL",
    .extensions = "jxl",
    .recognise = recognise,
    .max_side = 1 << 18, /* in level 5, which every decoder reads */
    .writing_bytes = writing_bytes,
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_16_BITS | CARRIES_METADATA |
               CARRIES_COLOUR_TAGS | CARRIES_ANIMATION,
#ifdef HAVE_LIBJXL
    .open_reading = libjxl_open_reading,
    .read = libjxl_read,
    .close_reading = libjxl_close_reading,
    .open_writing = libjxl_open_writing,
    .write = libjxl_write,
    .close_writing = libjxl_close_writing,
#else
    .package = "libjxl-dev",
#endif
};
