#include "io/codecs/webp_file.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "RIFF", 4) == 0 && memcmp(head + 8, "WEBP", 4) == 0;
}

const codec webp_codec = {
    .name = "WebP",
    .extensions = "webp",
    .recognise = recognise,
    .max_side = 16383,
    .writes_whole = true,
    .carries = CARRIES_ALPHA | CARRIES_METADATA,
#ifdef HAVE_LIBWEBP
    .read = libwebp_read,
    .write = libwebp_write,
#else
    .package = "libwebp-dev",
#endif
};
