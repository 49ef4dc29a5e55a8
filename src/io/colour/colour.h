/* Colour management. Without lcms2 nothing is converted, and a warning says so. */
#pragma once

#include "io/picture.h"

/* Converts the pixels, and removes what described them. */
bool convert_to_srgb(picture *self, bool *changed, losses *lost, srcnn_error *error);

/* Gives the picture a profile that says what its tags or EXIF did. It must not be HDR. */
bool describe_by_profile(picture *self, losses *lost, srcnn_error *error);

/* Converts C, M, Y, K and perhaps alpha to sRGB and that alpha. Zero is no ink. */
bool convert_inks(picture *self, losses *lost, srcnn_error *error);

/* For pixels that have been converted: removes all that said they were anything but sRGB. */
void declare_converted(metadata *meta);
