#pragma once

#include "io/picture.h"

/* Whether an EXIF orientation swaps width and height. */
static inline bool turns_sideways(int orientation)
{
    return orientation >= 5;
}

/* Applies the picture's orientation to its pixels, in place. */
bool make_upright(picture *self, srcnn_error *error);
