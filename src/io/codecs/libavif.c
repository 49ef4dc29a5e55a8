#include "io/codecs/libavif.h"

DEFINE_LIBRARY(libavif, AVIF_FUNCTIONS, LIBAVIF_FILES)

avifRGBImage libavif_pixels(const srcnn_image *image, const avifImage *planes)
{
    avifRGBImage pixels;
    libavif.avifRGBImageSetDefaults(&pixels, planes);
    pixels.depth = 8 * (uint32_t)sample_bytes(image->sample);
    pixels.format = has_alpha(image) ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    pixels.pixels = image->pixels;
    pixels.rowBytes = (uint32_t)image->stride;
    pixels.avoidLibYUV = true; /* which is off by a few levels */
    return pixels;
}

const char *libavif_reason(avifResult result, const avifDiagnostics *details)
{
    return details->error[0] ? details->error : libavif.avifResultToString(result);
}
