#pragma once

#include "base/loader.h"
#include "io/codecs/avif_file.h"

#include <avif/avif.h>

/* clang-format off */
#define AVIF_FUNCTIONS(F) \
    F(avifResultToString) F(avifDecoderCreate) F(avifDecoderDestroy) F(avifDecoderSetIOMemory) \
    F(avifDecoderParse) F(avifDecoderNextImage) F(avifCropRectConvertCleanApertureBox) \
    F(avifRGBImageSetDefaults) F(avifImageYUVToRGB) F(avifImageRGBToYUV) F(avifImageCreate) \
    F(avifImageDestroy) F(avifImageSetProfileICC) F(avifImageSetMetadataExif) \
    F(avifImageSetMetadataXMP) F(avifEncoderCreate) F(avifEncoderDestroy) F(avifEncoderAddImage) \
    F(avifEncoderFinish) F(avifRWDataFree)
/* clang-format on */
DECLARE_LIBRARY(libavif, AVIF_FUNCTIONS);

/* Describes an image of three or four channels to libavif, for converting to or from `planes`. */
avifRGBImage libavif_pixels(const srcnn_image *image, const avifImage *planes);

/* What went wrong, in libavif's best words. */
const char *libavif_reason(avifResult result, const avifDiagnostics *details);
