/* The result's size, in pixels and on paper. */
#pragma once

#include "cli/settings.h"

/* The whole number of pixels, and at least 1, that is nearest to `side`. */
double nearest_side(double side);

/* Sets the width and height of `result` for an upright source of that size. */
bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error);

/* The resolution that the result of such a source is to state, or 0 if none was asked for. */
double target_dpi(const settings *given, int width, int height);
