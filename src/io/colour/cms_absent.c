/* For a build without lcms2. */
#include "io/colour/cms.h"

bool cms_convert(const srcnn_image *image, int colours, cms_colours from, cms_colours to,
                 cms_result *result, srcnn_error *error)
{
    (void)image, (void)colours, (void)from, (void)to, (void)error;
    *result = CMS_ABSENT;
    return true;
}

bool cms_describe(const colour_space *space, int colours, buffer *icc, srcnn_error *error)
{
    (void)space, (void)colours, (void)icc, (void)error;
    return true;
}

bool cms_compare(const buffer *icc, const colour_space *space, int colours, bool *same,
                 srcnn_error *error)
{
    (void)icc, (void)space, (void)colours, (void)error;
    *same = true;
    return true;
}
