/* The one step that decides what colours a picture's samples stand for. */
#pragma once

#include "io/picture.h"

/* Sets `colours_from` and `space`, from the first of these that the file has: CICP, a profile, the
 * format's own tags, EXIF. A profile that cannot serve is dropped, and named. */
bool settle_colour_space(picture *self, losses *lost, srcnn_error *error);

/* Takes the CICP of a HEIF or AVIF, for pixels that are now RGB. There a profile comes first, and
 * what is not specified is as in sRGB. */
void claim_codes(metadata *meta, int primaries, int transfer);

/* The CICP that a picture is tagged with, or that says the same of HDR. Fails, and sets nothing, if
 * there is none. */
bool codes_of_tags(const metadata *meta, cicp *codes);

/* CICP's number for a space's primaries, or CICP_UNSPECIFIED. */
int primaries_code(const colour_space *space);

/* Whether a profile is one for grey, if `colours` is 1, or else for RGB. */
bool is_profile_for(const buffer *icc, int colours);

bool means_srgb(const colour_space *space);

static inline bool is_hdr(const colour_space *space)
{
    return space->curve == CURVE_PQ || space->curve == CURVE_HLG;
}
