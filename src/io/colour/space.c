#include "io/colour/space.h"

#include "base/bytes.h"
#include "base/numbers.h"
#include "io/colour/cms.h"
#include "io/metadata/exif.h"

#include <math.h>
#include <string.h>

static bool has_chromaticities(const colour_space *space, const double wanted[8])
{
    const double *own = chromaticities_of(space);
    bool alike = true;
    for (int i = 0; i < COUNT_OF(space->chromaticities); i++)
        alike = alike && fabs(own[i] - wanted[i]) < 0.001;
    return alike;
}

/* Writers mean sRGB by a gamma of 1/2.2 with its primaries, and viewers take it so. */
bool means_srgb(const colour_space *space)
{
    bool has_its_curve = space->curve == CURVE_SRGB ||
                         (space->curve == CURVE_GAMMA && fabs(space->gamma - 1 / 2.2) < 0.005);
    return has_its_curve && has_chromaticities(space, srgb_chromaticities) && !space->narrow_range;
}

/* The codes here and below are those of ITU-T H.273. */
static bool find_primaries(int code, colour_space *space)
{
    static const double known[][8] = {
        [1] = {0.3127, 0.3290, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060},  /* BT.709 */
        [4] = {0.3100, 0.3160, 0.670, 0.330, 0.210, 0.710, 0.140, 0.080},  /* the first NTSC */
        [5] = {0.3127, 0.3290, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060},  /* PAL */
        [6] = {0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070},  /* NTSC */
        [7] = {0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070},  /* SMPTE 240M */
        [9] = {0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046},  /* BT.2020 */
        [11] = {0.3140, 0.3510, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}, /* DCI-P3 */
        [12] = {0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}, /* Display P3 */
    };
    if (code >= COUNT_OF(known) || known[code][0] == 0)
        return false;
    memcpy(space->chromaticities, known[code], sizeof space->chromaticities);
    return true;
}

static bool find_curve(int code, colour_space *space)
{
    static const struct {
        int code;
        transfer_curve curve;
        double gamma;
    } known[] = {
        {1, CURVE_BT709},  {4, CURVE_GAMMA, 1 / 2.2}, {5, CURVE_GAMMA, 1 / 2.8},
        {6, CURVE_BT709},  {8, CURVE_GAMMA, 1},       {13, CURVE_SRGB},
        {14, CURVE_BT709}, {15, CURVE_BT709},         {16, CURVE_PQ},
        {18, CURVE_HLG},
    };
    for (int i = 0; i < COUNT_OF(known); i++) {
        if (known[i].code == code) {
            space->curve = known[i].curve;
            space->gamma = known[i].gamma;
            return true;
        }
    }
    return false;
}

static bool space_from_cicp(const cicp *codes, colour_space *space)
{
    *space = (colour_space){.narrow_range = !codes->full_range};
    return codes->matrix == 0 && find_primaries(codes->primaries, space) &&
           find_curve(codes->transfer, space);
}

void claim_codes(metadata *meta, int primaries, int transfer)
{
    enum { RESERVED = 0, BT709 = 1, SRGB = 13 };
    bool has_primaries = primaries != CICP_UNSPECIFIED && primaries != RESERVED,
         has_transfer = transfer != CICP_UNSPECIFIED && transfer != RESERVED;
    meta->claims.has_cicp = meta->icc.size == 0 && (has_primaries || has_transfer);
    meta->claims.codes = (cicp){.primaries = (uint8_t)(has_primaries ? primaries : BT709),
                                .transfer = (uint8_t)(has_transfer ? transfer : SRGB),
                                .full_range = true};
}

int primaries_code(const colour_space *space)
{
    for (int code = 0; code <= UINT8_MAX; code++) {
        colour_space known;
        if (find_primaries(code, &known) && has_chromaticities(space, known.chromaticities))
            return code;
    }
    return CICP_UNSPECIFIED;
}

bool codes_of_tags(const metadata *meta, cicp *codes)
{
    enum { PQ = 16, HLG = 18 };
    if (meta->colours_from != COLOURS_BY_TAGS && meta->colours_from != COLOURS_BY_UNKNOWN_TAGS)
        return false;
    if (meta->claims.has_cicp) {
        *codes = meta->claims.codes;
        return true;
    }
    int primaries = primaries_code(&meta->space);
    if (primaries == CICP_UNSPECIFIED || !is_hdr(&meta->space))
        return false;
    *codes = (cicp){.primaries = (uint8_t)primaries,
                    .transfer = meta->space.curve == CURVE_PQ ? PQ : HLG,
                    .full_range = true};
    return true;
}

bool is_profile_for(const buffer *icc, int colours)
{
    enum { KIND = 16 };
    return icc->size >= KIND + 4 &&
           memcmp(icc->data + KIND, colours == 1 ? "GRAY" : "RGB ", 4) == 0;
}

static void check_profile(buffer *icc, int colours, losses *lost)
{
    enum { HEADER_SIZE = 128 };
    if (icc->size == 0)
        return;
    if (icc->size <= HEADER_SIZE || load_be(icc->data, 4) > icc->size)
        note_loss(lost, "the colour profile is incomplete, and was ignored");
    else if (!is_profile_for(icc, colours))
        note_loss(lost, "the colour profile is for another kind of picture, and was ignored");
    else
        return;
    buffer_free(icc);
}

static colour_origin first_claim(metadata *meta)
{
    const colour_claims *claims = &meta->claims;
    if (meta->icc.size > 0)
        return COLOURS_BY_PROFILE;
    if (claims->says_srgb)
        return COLOURS_SRGB;
    meta->space = claims->tagged;
    if (meta->space.curve != CURVE_SRGB || meta->space.chromaticities[0] > 0)
        return means_srgb(&meta->space) ? COLOURS_SRGB : COLOURS_BY_TAGS;
    meta->space = exif_colour_space(&meta->exif);
    return means_srgb(&meta->space) ? COLOURS_SRGB : COLOURS_BY_EXIF;
}

/* A profile beside CICP is there for older readers. If it says the same, it can stand for both. */
static bool settle_by_cicp(metadata *meta, int colours, srcnn_error *error)
{
    bool profile_agrees = false;
    if (meta->icc.size > 0 && !is_hdr(&meta->space) && !meta->space.narrow_range &&
        !cms_compare(&meta->icc, &meta->space, colours, &profile_agrees, error))
        return false;
    if (profile_agrees)
        meta->colours_from = COLOURS_BY_PROFILE;
    else if (meta->icc.size > 0 || !means_srgb(&meta->space))
        meta->colours_from = COLOURS_BY_TAGS;
    return true;
}

bool settle_colour_space(picture *self, losses *lost, srcnn_error *error)
{
    metadata *meta = &self->meta;
    const cicp *codes = &meta->claims.codes;
    int colours = colour_channels(&self->image);
    if (meta->colours_from == COLOURS_CONVERTED)
        return true;
    check_profile(&meta->icc, colours, lost);
    if (meta->claims.has_cicp && space_from_cicp(codes, &meta->space))
        return settle_by_cicp(meta, colours, error);
    meta->colours_from = first_claim(meta);
    if (meta->claims.has_cicp && meta->colours_from != COLOURS_BY_PROFILE &&
        (codes->primaries != CICP_UNSPECIFIED || codes->transfer != CICP_UNSPECIFIED))
        meta->colours_from = COLOURS_BY_UNKNOWN_TAGS;
    return true;
}
