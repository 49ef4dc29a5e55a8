#pragma once

#include "base/loader.h"
#include "base/pool.h"
#include "io/codecs/jxl_file.h"

#include <jxl/decode.h>
#include <jxl/encode.h>
#include <jxl/version.h>

/* clang-format off */
#define JXL_FUNCTIONS(F) \
    F(JxlDecoderCreate) F(JxlDecoderDestroy) F(JxlDecoderReset) F(JxlDecoderSubscribeEvents) \
    F(JxlDecoderSetParallelRunner) F(JxlDecoderSetKeepOrientation) F(JxlDecoderSetCoalescing) \
    F(JxlDecoderSetUnpremultiplyAlpha) F(JxlDecoderSetDecompressBoxes) F(JxlDecoderSetInput) \
    F(JxlDecoderProcessInput) F(JxlDecoderGetBasicInfo) F(JxlDecoderGetExtraChannelInfo) \
    F(JxlDecoderGetColorAsEncodedProfile) F(JxlDecoderGetICCProfileSize) \
    F(JxlDecoderGetColorAsICCProfile) F(JxlDecoderSetPreferredColorProfile) \
    F(JxlDecoderGetFrameHeader) F(JxlDecoderSetImageOutBuffer) F(JxlDecoderGetBoxType) \
    F(JxlDecoderSetBoxBuffer) F(JxlDecoderReleaseBoxBuffer) F(JxlDecoderCloseInput) \
    F(JxlEncoderCreate) F(JxlEncoderDestroy) F(JxlEncoderSetParallelRunner) F(JxlEncoderGetError) \
    F(JxlEncoderInitBasicInfo) F(JxlEncoderSetBasicInfo) F(JxlEncoderSetColorEncoding) \
    F(JxlEncoderSetICCProfile) F(JxlEncoderUseBoxes) F(JxlEncoderAddBox) \
    F(JxlEncoderFrameSettingsCreate) F(JxlEncoderFrameSettingsSetOption) \
    F(JxlEncoderSetFrameLossless) F(JxlEncoderSetFrameDistance) F(JxlEncoderInitFrameHeader) \
    F(JxlEncoderSetFrameHeader) F(JxlEncoderAddImageFrame) F(JxlEncoderCloseInput) \
    F(JxlEncoderProcessOutput)
/* clang-format on */
DECLARE_LIBRARY(libjxl, JXL_FUNCTIONS);

/* A JxlParallelRunner, whose first argument is a pool. */
JxlParallelRetCode libjxl_run(void *threads, void *opaque, JxlParallelRunInit start,
                              JxlParallelRunFunction work, uint32_t first, uint32_t end);

JxlPixelFormat libjxl_layout(const srcnn_image *image);

/* Fails if only a profile can describe those colours. */
bool libjxl_to_space(const JxlColorEncoding *colours, colour_space *space);

JxlColorEncoding libjxl_from_space(const colour_space *space, int colour_channels);
