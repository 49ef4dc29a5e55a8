#pragma once

#include "io/picture.h"

/* Whether an EXIF orientation swaps width and height. */
static inline bool turns_sideways(int orientation)
{
    return orientation >= 5;
}

/* Whether it reads the stored picture from the right, and from the bottom. */
static inline bool mirrors_x(int orientation)
{
    return orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
}

static inline bool mirrors_y(int orientation)
{
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

/* Applies the picture's orientation to its pixels and its resolution. */
bool make_upright(picture *self, srcnn_error *error);
