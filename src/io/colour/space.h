/* The one step that decides what colours a picture's samples stand for. */
#pragma once

#include "io/picture.h"

/* Sets `colours_from` and `space`, from the first of these that the file has: CICP, a profile, the
 * format's own tags, EXIF. A profile that cannot serve is dropped, and named. */
bool settle_colour_space(picture *self, losses *lost, srcnn_error *error);

bool means_srgb(const colour_space *space);

static inline bool is_hdr(const colour_space *space)
{
    return space->curve == CURVE_PQ || space->curve == CURVE_HLG;
}
