/* What a file says about its picture, in a form that no format owns. */
#pragma once

#include "base/memory.h"

/* The most that is read of any one block of metadata. */
enum { MAX_METADATA_BYTES = 32000000 };

typedef struct resolution {
    double x, y;   /* 0: unknown */
    bool per_inch; /* else only their ratio means anything */
} resolution;

/* PNG's way to describe colours without a profile. */
typedef struct gamma_space {
    double gamma;             /* what samples were raised to; 0: as in sRGB */
    double chromaticities[8]; /* x and y of white, red, green and blue; 0: as in sRGB */
} gamma_space;

extern const double srgb_chromaticities[8];

/* Starts as all zeros. */
typedef struct metadata {
    buffer icc, xmp;
    buffer exif; /* from its TIFF header on */
    resolution dpi;
    gamma_space space;
    int orientation;    /* as in EXIF, until it has been applied; 0: none was given */
    bool alpha_is_data; /* so the colour under clear pixels matters as much as any */

    /* Chunks or segments, as stored, that only the format that they came in can carry. */
    buffer extras;
    const char *extras_name; /* NULL if losing them is not worth a word */
} metadata;

void metadata_free(metadata *self);

/* Zero pixels a metre is unknown. Whole ones cannot hold 300 dpi, so this finds the round number.
 */
resolution resolution_per_metre(uint32_t x, uint32_t y);
uint32_t per_metre_from_dpi(double dpi);

/* A resolution from any file's figures. It is unknown if they are senseless or say nothing. */
resolution resolution_make(double x, double y, bool per_inch);

/* TIFF and EXIF number their units alike. */
enum { TIFF_NO_UNIT = 1, TIFF_INCH, TIFF_CENTIMETRE };
resolution resolution_in_unit(double x, double y, int tiff_unit);
