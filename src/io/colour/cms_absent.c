/* For a build without lcms2. */
#include "io/colour/cms.h"

bool cms_convert(const srcnn_image *image, int colours, const metadata *meta, cms_result *result,
                 srcnn_error *error)
{
    (void)image, (void)colours, (void)meta, (void)error;
    *result = CMS_ABSENT;
    return true;
}

bool cms_describe(const gamma_space *space, int colours, buffer *icc, srcnn_error *error)
{
    (void)space, (void)colours, (void)icc, (void)error;
    return true;
}
