#include "io/codecs/boxes.h"
#include "io/codecs/heif_file.h"

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return has_main_brand(head, "heic heix heim heis hevc hevx mif1 mif2 msf1");
}

const codec heif_codec = {
    .name = "HEIF",
    .extensions = "heic heif hif",
    .recognise = recognise,
    .usual_result = &jpeg_codec,
#ifdef HAVE_LIBHEIF
    .open_reading = libheif_open,
    .read = libheif_read,
    .close_reading = libheif_close,
#else
    .package = "libheif-dev",
#endif
};
