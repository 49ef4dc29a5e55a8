/* The few things that we ask of lcms2. */
#pragma once

#include "io/picture.h"

typedef enum cms_result { CMS_CONVERTED, CMS_ALIKE, CMS_BAD_PROFILE, CMS_ABSENT } cms_result;

typedef struct cms_colours {
    const buffer *icc; /* NULL if `space` describes them */
    const colour_space *space;
} cms_colours;

/* Converts `colours` channels. Channels after those stay where they are. CMYK leaves RGB in its
 * first three. */
bool cms_convert(const srcnn_image *image, int colours, cms_colours from, cms_colours to,
                 cms_result *result, srcnn_error *error);

/* Leaves `icc` empty if it cannot be done. */
bool cms_describe(const colour_space *space, int colours, buffer *icc, srcnn_error *error);

/* Whether a profile describes that space. Without lcms2 it is taken to. */
bool cms_compare(const buffer *icc, const colour_space *space, int colours, bool *same,
                 srcnn_error *error);
