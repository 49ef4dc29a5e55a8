#pragma once

#include "base/loader.h"
#include "io/codecs/gif_file.h"

#include <gif_lib.h>

/* clang-format off */
#define GIF_FUNCTIONS(F) \
    F(GifErrorString) F(GifBitSize) F(DGifOpen) F(DGifGetImageHeader) F(DGifGetLine) \
    F(DGifCloseFile) F(EGifOpen) F(EGifSetGifVersion) F(EGifPutScreenDesc) F(EGifPutImageDesc) \
    F(EGifPutLine) F(EGifPutExtension) F(EGifPutExtensionLeader) F(EGifPutExtensionBlock) \
    F(EGifPutExtensionTrailer) F(EGifGCBToExtension) F(EGifCloseFile)
/* clang-format on */
DECLARE_LIBRARY(libgif, GIF_FUNCTIONS);
