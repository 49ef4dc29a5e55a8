#pragma once

#include "base/loader.h"
#include "io/codecs/tiff_file.h"

#include <tiffio.h>

/* clang-format off */
#define TIFF_FUNCTIONS(F) \
    F(TIFFClientOpen) F(TIFFClose) F(TIFFComputeStrip) F(TIFFCurrentDirOffset) \
    F(TIFFFieldDataType) F(TIFFFieldPassCount) F(TIFFFindField) F(TIFFGetField) \
    F(TIFFGetFieldDefaulted) F(TIFFGetStrileOffset) F(TIFFIsBigTIFF) F(TIFFIsCODECConfigured) \
    F(TIFFIsTiled) F(TIFFLastDirectory) F(TIFFMergeFieldInfo) F(TIFFNumberOfStrips) \
    F(TIFFRGBAImageOK) F(TIFFReadDirectory) F(TIFFReadEncodedStrip) F(TIFFReadRGBAImageOriented) \
    F(TIFFReadTile) F(TIFFScanlineSize) F(TIFFSetErrorHandler) F(TIFFSetField) \
    F(TIFFSetSubDirectory) F(TIFFSetWarningHandler) F(TIFFStripSize) F(TIFFTileRowSize) \
    F(TIFFTileSize) F(TIFFWriteDirectory) F(TIFFWriteEncodedStrip)
/* clang-format on */
DECLARE_LIBRARY(libtiff, TIFF_FUNCTIONS);

/* A file that libtiff has open, and the first thing that went wrong with it. */
typedef struct tiff_session {
    TIFF *tiff;
    FILE *file;
    srcnn_error trouble;

    /* A fax of group 3 marks each line's end, so a line that the telephone garbled harms no other.
     */
    bool mends_lines, mended_a_line;
} tiff_session;

/* Close the session even if this fails. */
bool tiff_open(tiff_session *self, FILE *file, const char *mode, srcnn_error *error);
void tiff_close(tiff_session *self);

/* Has libtiff's messages on this thread go to this session, until another is opened or resumed. */
void tiff_resume(tiff_session *self);

/* Reports the trouble, and returns false. */
bool tiff_fail(const tiff_session *self, srcnn_error *error);

bool libtiff_read_pixels(decoding *job, tiff_session *from, srcnn_error *error);
bool libtiff_write_tags(encoding *job, tiff_session *to, srcnn_error *error);
