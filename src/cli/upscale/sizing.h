/* The result's size, in pixels and on paper. */
#pragma once

#include "cli/settings.h"

/* The whole number of pixels, and at least 1, that is nearest to `side`. */
double nearest_side(double side);

/* Sets the width and height of `result` for an upright source of that size. */
bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error);

/* The same for a video, of which --width and --height mean the picture as shown, and give square
 * pixels. Sides are rounded to whole chroma samples: unless `always_round`, not one that the user
 * gave, nor a whole multiple of the source's. */
bool video_size(const settings *given, const video_format *source, bool always_round,
                srcnn_image *result, rational *pixel_aspect, srcnn_error *error);

/* The resolution that the result of such a source is to state, or 0 if none was asked for. */
double target_dpi(const settings *given, int width, int height);
