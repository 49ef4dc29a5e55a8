#include "io/colour/cms.h"
#include "io/colour/lcms_memory.h"

#include <lcms2.h>
#include <stdlib.h>
#include <string.h>

static cmsHPROFILE profile_for(const gamma_space *space, int colours)
{
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = space->gamma > 0 ? cmsBuildGamma(NULL, 1 / space->gamma)
                                           : cmsBuildParametricToneCurve(NULL, 4, srgb_curve);
    if (!curve)
        return NULL;
    const double *xy = space->chromaticities[0] > 0 ? space->chromaticities : srgb_chromaticities;
    cmsCIExyY white = {xy[0], xy[1], 1};
    cmsCIExyYTRIPLE primaries = {{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
    cmsHPROFILE made = colours == 1 ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                    : cmsCreateRGBProfile(&white, &primaries,
                                                          (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return made;
}

static cmsUInt32Number layout(const srcnn_image *image, int colours)
{
    int space = colours == 1 ? PT_GRAY : colours == 3 ? PT_RGB : PT_CMYK;
    return (cmsUInt32Number)(COLORSPACE_SH(space) | CHANNELS_SH(colours) |
                             EXTRA_SH(image->channels - colours) |
                             BYTES_SH((int)sample_bytes(image->sample)));
}

static cmsHTRANSFORM transform_for(const srcnn_image *image, int colours, const metadata *meta)
{
    int result_colours = colours == 1 ? 1 : 3;
    cmsHPROFILE from = meta->icc.size > 0
                           ? cmsOpenProfileFromMem(meta->icc.data, (cmsUInt32Number)meta->icc.size)
                           : profile_for(&meta->space, colours);
    cmsHPROFILE to = profile_for(&(gamma_space){0}, result_colours);
    /* The shortcuts that lcms takes for 16 bits would cost most of those bits near black. */
    cmsUInt32Number flags = image->sample == SRCNN_U16 || colours == 1 ? cmsFLAGS_NOOPTIMIZE : 0;
    cmsHTRANSFORM made = NULL;
    if (from && to)
        made = cmsCreateTransform(from, layout(image, colours), to, layout(image, result_colours),
                                  INTENT_PERCEPTUAL, flags);
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return made;
}

/* sRGB has many profiles, whose last digits differ. Converting between them only adds rounding. */
static bool is_srgb(int colours, const metadata *meta)
{
    enum { STEPS = 6, COUNT = STEPS * STEPS * STEPS };
    uint8_t before[COUNT * 3], after[COUNT * 3];
    for (size_t i = 0; i < COUNT; i++)
        for (size_t c = 0, rest = i; c < 3; c++, rest /= STEPS)
            before[3 * i + c] = (uint8_t)(rest % STEPS * 51);
    cmsHTRANSFORM probe = transform_for(&(srcnn_image){.channels = colours}, colours, meta);
    if (!probe)
        return false;
    cmsDoTransform(probe, before, after, sizeof before / colours);
    cmsDeleteTransform(probe);
    for (size_t i = 0; i < sizeof before; i++)
        if (abs(before[i] - after[i]) > 2)
            return false;
    return true;
}

typedef struct conversion {
    const srcnn_image *image;
    int colours;
    const metadata *meta;
    cms_result result;
} conversion;

static void convert(void *context)
{
    conversion *job = context;
    const srcnn_image *image = job->image;
    job->result = CMS_ALREADY_SRGB;
    if (job->colours != 4 && is_srgb(job->colours, job->meta))
        return;
    cmsHTRANSFORM transform = transform_for(image, job->colours, job->meta);
    job->result = transform ? CMS_CONVERTED : CMS_BAD_PROFILE;
    if (!transform)
        return;
    for (int y = 0; y < image->height; y++) {
        void *row = pixel_at(image, 0, y);
        cmsDoTransform(transform, row, row, (cmsUInt32Number)image->width);
    }
    cmsDeleteTransform(transform);
}

bool cms_convert(const srcnn_image *image, int colours, const metadata *meta, cms_result *result,
                 srcnn_error *error)
{
    conversion job = {image, colours, meta};
    bool done = lcms_guarded(convert, &job, error);
    *result = job.result;
    return done;
}

typedef struct description {
    const gamma_space *space;
    int colours;
    uint8_t bytes[4096]; /* such a profile has some 600 */
    cmsUInt32Number size;
} description;

static void describe(void *context)
{
    enum { DATE = 24, DATE_SIZE = 12 };
    description *job = context;
    cmsHPROFILE profile = profile_for(job->space, job->colours);
    if (!profile)
        return;
    cmsUInt32Number size = sizeof job->bytes;
    if (cmsSaveProfileToMem(profile, job->bytes, &size))
        job->size = size;
    memcpy(job->bytes + DATE, "\x07\xD0\0\1\0\1\0\0\0\0\0", DATE_SIZE); /* so that reruns match */
    cmsCloseProfile(profile);
}

bool cms_describe(const gamma_space *space, int colours, buffer *icc, srcnn_error *error)
{
    description job = {space, colours};
    return lcms_guarded(describe, &job, error) && buffer_append(icc, job.bytes, job.size, error);
}
