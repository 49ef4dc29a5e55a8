/* The few things that we ask of lcms2. */
#pragma once

#include "io/picture.h"

typedef enum cms_result { CMS_CONVERTED, CMS_ALREADY_SRGB, CMS_BAD_PROFILE, CMS_ABSENT } cms_result;

/* From the colours that `meta` describes, in `colours` channels, to sRGB or its grey. Channels
 * after those stay where they are. CMYK leaves RGB in its first three. */
bool cms_convert(const srcnn_image *image, int colours, const metadata *meta, cms_result *result,
                 srcnn_error *error);

/* Leaves `icc` empty if it cannot be done. */
bool cms_describe(const gamma_space *space, int colours, buffer *icc, srcnn_error *error);
