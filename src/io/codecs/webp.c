#include "io/codecs/webp_file.h"

#include "base/numbers.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "RIFF", 4) == 0 && memcmp(head + 8, "WEBP", 4) == 0;
}

/* Measured with libwebp 1.2 on noise, which takes the most. A lossy picture's alpha goes through
 * the lossless encoder, and more than once. */
static size_t writing_bytes(const srcnn_image *shape, int quality)
{
    size_t per_pixel = quality < WEBP_LOSSLESS && has_alpha(shape) ? 56 : 36;
    return size_product((size_t)shape->width * per_pixel, (size_t)shape->height);
}

const codec webp_codec = {
    .name = "WebP",
    .extensions = "webp",
    .recognise = recognise,
    .max_side = 16383,
    .writing_bytes = writing_bytes,
    .frames_held = 2,
    .carries = CARRIES_ALPHA | CARRIES_METADATA | CARRIES_ANIMATION,
#ifdef HAVE_LIBWEBP
    .open_reading = libwebp_open_reading,
    .read = libwebp_read,
    .close_reading = libwebp_close_reading,
    .open_writing = libwebp_open_writing,
    .write = libwebp_write,
    .finish_writing = libwebp_finish_writing,
    .close_writing = libwebp_close_writing,
#else
    .package = "libwebp-dev",
#endif
};
