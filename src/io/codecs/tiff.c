#include "io/codecs/tiff_file.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "II*", 4) == 0 || memcmp(head, "MM\0*", 4) == 0 ||
           memcmp(head, "II+", 4) == 0 || memcmp(head, "MM\0+", 4) == 0;
}

const codec tiff_codec = {
    .name = "TIFF",
    .extensions = "tif tiff",
    .recognise = recognise,
    .max_side = SRCNN_MAX_SIDE,
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_16_BITS | CARRIES_32_BITS | CARRIES_METADATA |
               CARRIES_EXTRAS,
#ifdef HAVE_LIBTIFF
    .read = libtiff_read,
    .write = libtiff_write,
#else
    .package = "libtiff-dev",
#endif
};
