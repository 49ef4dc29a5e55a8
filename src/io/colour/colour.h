/* Colour management. Without lcms2 nothing is converted, and a warning says so. */
#pragma once

#include "io/losses.h"
#include "io/picture.h"

/* Whether the picture's profile, if it has one, is for `kind`: "GRAY", "RGB " or "CMYK". */
bool profile_is_for(const metadata *meta, const char *kind);

/* Whether the metadata says anything of colours that sRGB would not. */
bool describes_colours(const metadata *meta);

/* Converts the pixels, and removes what described them. */
bool convert_to_srgb(picture *self, bool *changed, losses *lost, srcnn_error *error);

/* Replaces PNG's gamma and chromaticities with a profile that says the same. */
bool profile_from_gamma(picture *self, losses *lost, srcnn_error *error);

/* Turns C, M, Y, K and perhaps alpha into sRGB and that alpha. Zero is no ink. */
bool convert_inks(picture *self, losses *lost, srcnn_error *error);
