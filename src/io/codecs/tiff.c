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
               CARRIES_EXTRAS | CARRIES_PAGES,
#ifdef HAVE_LIBTIFF
    .open_reading = libtiff_open_reading,
    .read = libtiff_read,
    .close_reading = libtiff_close_reading,
    .open_writing = libtiff_open_writing,
    .write = libtiff_write,
    .finish_writing = libtiff_finish_writing,
    .close_writing = libtiff_close_writing,
#else
    .package = "libtiff-dev",
#endif
};
