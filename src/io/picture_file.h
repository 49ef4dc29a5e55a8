/* Whole pictures from and to files, for work that does not stream. */
#pragma once

#include "io/codec.h"

/* Fills a zeroed picture, which must be freed even if this fails. "-" is standard input. */
bool picture_load(picture *self, const char *path, double max_pixels, losses *lost,
                  srcnn_error *error);

/* Writes 8 bits a sample. `meta` may be NULL. */
bool image_write(const srcnn_image *image, const metadata *meta, const codec *format, int quality,
                 FILE *to, srcnn_error *error);

/* Fills a zeroed picture with the image as a JPEG of that quality would give it back. */
bool picture_through_jpeg(picture *self, const srcnn_image *image, int quality, srcnn_error *error);
