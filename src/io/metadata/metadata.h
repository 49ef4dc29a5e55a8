/* What a file says about its picture, in a form that no format owns. */
#pragma once

#include "base/memory.h"
#include "io/losses.h"

/* The most that is read of any one block of metadata. */
enum { MAX_METADATA_BYTES = 32000000 };

typedef struct resolution {
    double x, y;   /* 0: unknown */
    bool per_inch; /* else only their ratio means anything */
} resolution;

typedef enum transfer_curve {
    CURVE_SRGB,
    CURVE_GAMMA,
    CURVE_BT709,
    CURVE_PQ,
    CURVE_HLG
} transfer_curve;

/* Colours without a profile. All zeros is sRGB. */
typedef struct colour_space {
    transfer_curve curve;
    double gamma;             /* what samples were raised to, for CURVE_GAMMA */
    double chromaticities[8]; /* x and y of white, red, green and blue; 0: as in sRGB */
    bool narrow_range;        /* black is 16 and white 235, as in video */
} colour_space;

extern const double srgb_chromaticities[8];

static inline const double *chromaticities_of(const colour_space *space)
{
    return space->chromaticities[0] > 0 ? space->chromaticities : srgb_chromaticities;
}

/* A colour space by the numbers that video gives to its parts. */
typedef struct cicp {
    uint8_t primaries, transfer, matrix;
    bool full_range;
} cicp;

enum { CICP_UNSPECIFIED = 2 };

/* What a reader found in its format's own tags. Only settle_colour_space() weighs these. */
typedef struct colour_claims {
    bool has_cicp, says_srgb;
    cicp codes;
    colour_space tagged;
} colour_claims;

typedef enum colour_origin {
    COLOURS_SRGB,
    COLOURS_CONVERTED, /* to sRGB, by us */
    COLOURS_BY_PROFILE,
    COLOURS_BY_TAGS, /* this and the next are in `space` */
    COLOURS_BY_EXIF,
    COLOURS_BY_UNKNOWN_TAGS,
} colour_origin;

/* The numbers that a picture's floats stand for. All zeros: the floats themselves. */
typedef struct level_coding {
    int bits; /* of signed or 32-bit integers; 0 for floats */
    bool is_signed;
    double black, white; /* what 0 and 1 stand for */
} level_coding;

/* What is in the extras that is worth a word if it is lost. */
enum {
    EXTRA_TEXT = 1 << 0,
    EXTRA_COMMENT = 1 << 1,
    EXTRA_IPTC = 1 << 2,
    EXTRA_LIGHT_LEVELS = 1 << 3,
    EXTRA_GEOGRAPHY = 1 << 4,
};

/* Starts as all zeros. */
typedef struct metadata {
    buffer icc, xmp;
    buffer exif; /* from its TIFF header on */
    resolution dpi;
    int orientation; /* as in EXIF; 0: none was given. Decoding applies it to the pixels alone */

    colour_claims claims;
    colour_origin colours_from;
    colour_space space;

    /* Chunks, segments or tags, as stored, that only the format that they came in can carry. */
    buffer extras;
    unsigned extra_kinds;

    losses unread; /* metadata that the reader left behind: no loss, if all is to be stripped */

    /* These say what the samples are, so they outlast stripping. */
    level_coding levels;
    int depth; /* the bits that were stored, where a file has fewer than its samples; or 0 */
    bool alpha_is_data; /* so the colour under clear pixels matters as much as any */
} metadata;

/* Takes a block, unless the file has already given one. `name` is for the note of that. */
bool metadata_adopt(metadata *self, buffer *block, const char *name, const uint8_t *bytes,
                    size_t size, srcnn_error *error);

/* Drops the extras, and names them as those of a file in `format`. */
void metadata_drop_extras(metadata *self, const char *format, losses *lost);

void metadata_strip(metadata *self);
void metadata_free(metadata *self);

/* Zero is unknown. Whole pixels a metre cannot state 300 dpi exactly, so a resolution that is
 * nearly a whole number of dpi is rounded to that. */
resolution resolution_per_metre(uint32_t x, uint32_t y);
uint32_t per_metre_from_dpi(double dpi);

/* A resolution from any file's figures. It is unknown if they are senseless or say nothing. */
resolution resolution_make(double x, double y, bool per_inch);

/* TIFF and EXIF number their units alike. */
enum { TIFF_NO_UNIT = 1, TIFF_INCH, TIFF_CENTIMETRE };
resolution resolution_in_unit(double x, double y, int tiff_unit);
