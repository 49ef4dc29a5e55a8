/* How pixels lie in the memory that they pass through on their way to a GPU, and back. */
#pragma once

#include "base/pool.h"
#include "image/image.h"

/* Pixels from one staged row to the next: so many that every row starts on a 32-bit word. */
int staged_pitch(const srcnn_image *image);
size_t staged_bytes(const srcnn_image *image);

/* An image of that shape with the staged stride, and no pixels yet. */
srcnn_image staged_layout(srcnn_image shape);

/* Between images of one size. `from` may be RGBA where `to` has fewer channels. */
void staging_copy(pool *threads, srcnn_image from, srcnn_image to, double *seconds);
