#include "io/colour/cms.h"
#include "io/colour/hdr.h"
#include "io/colour/lcms_memory.h"
#include "io/colour/space.h"

#include <lcms2.h>
#include <stdlib.h>
#include <string.h>

static cmsToneCurve *curve_for(const colour_space *space)
{
    enum { PARAMETRIC = 4, STEPS = 4096 };
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045},
                        bt709[] = {1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081};
    if (space->curve == CURVE_GAMMA)
        return cmsBuildGamma(NULL, 1 / space->gamma);
    if (!is_hdr(space))
        return cmsBuildParametricToneCurve(NULL, PARAMETRIC,
                                           space->curve == CURVE_BT709 ? bt709 : srgb);
    float table[STEPS];
    for (int i = 0; i < STEPS; i++)
        table[i] = (float)tone_map(space->curve, i / (STEPS - 1.0));
    return cmsBuildTabulatedToneCurveFloat(NULL, STEPS, table);
}

static cmsHPROFILE profile_for(const colour_space *space, int colours)
{
    cmsToneCurve *curve = curve_for(space);
    if (!curve)
        return NULL;
    const double *xy = chromaticities_of(space);
    cmsCIExyY white = {xy[0], xy[1], 1};
    cmsCIExyYTRIPLE primaries = {{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
    cmsHPROFILE made;
    if (colours == 1)
        made = cmsCreateGrayProfile(cmsD50_xyY(), curve);
    else
        made = cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return made;
}

static cmsUInt32Number layout(const srcnn_image *image, int colours)
{
    int space = colours == 1 ? PT_GRAY : colours == 3 ? PT_RGB : PT_CMYK;
    return (cmsUInt32Number)(COLORSPACE_SH(space) | CHANNELS_SH(colours) |
                             FLOAT_SH(image->sample == SRCNN_F32) |
                             EXTRA_SH(image->channels - colours) |
                             BYTES_SH((int)sample_bytes(image->sample)));
}

static cmsHPROFILE open_profile(cms_colours source, int colours)
{
    if (source.icc)
        return cmsOpenProfileFromMem(source.icc->data, (cmsUInt32Number)source.icc->size);
    return profile_for(source.space, colours);
}

static cmsHTRANSFORM transform_for(const srcnn_image *image, int colours, cms_colours source,
                                   cms_colours result)
{
    int result_colours = colours == 1 ? 1 : 3;
    cmsHPROFILE from = open_profile(source, colours), to = open_profile(result, result_colours);
    /* The shortcuts that lcms takes for 16 bits would cost most of those bits near black. */
    cmsUInt32Number flags = image->sample != SRCNN_U8 || colours == 1 ? cmsFLAGS_NOOPTIMIZE : 0;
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

/* A space has many profiles, whose last digits differ. Converting between them only adds rounding.
 */
static bool are_alike(int colours, cms_colours one, cms_colours other)
{
    enum { STEPS = 6, COUNT = STEPS * STEPS * STEPS };
    uint8_t before[COUNT * 3], after[COUNT * 3];
    for (size_t i = 0; i < COUNT; i++)
        for (size_t c = 0, rest = i; c < 3; c++, rest /= STEPS)
            before[3 * i + c] = (uint8_t)(rest % STEPS * 51);
    cmsHTRANSFORM probe = transform_for(&(srcnn_image){.channels = colours}, colours, one, other);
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
    cms_colours from, to;
    cms_result result;
} conversion;

static void convert(void *context)
{
    conversion *job = context;
    const srcnn_image *image = job->image;
    job->result = CMS_ALIKE;
    if (job->colours != 4 && are_alike(job->colours, job->from, job->to))
        return;
    cmsHTRANSFORM transform = transform_for(image, job->colours, job->from, job->to);
    job->result = transform ? CMS_CONVERTED : CMS_BAD_PROFILE;
    if (!transform)
        return;
    for (int y = 0; y < image->height; y++) {
        void *row = pixel_at(image, 0, y);
        cmsDoTransform(transform, row, row, (cmsUInt32Number)image->width);
    }
    cmsDeleteTransform(transform);
}

bool cms_convert(const srcnn_image *image, int colours, cms_colours from, cms_colours to,
                 cms_result *result, srcnn_error *error)
{
    conversion job = {.image = image, .colours = colours, .from = from, .to = to};
    bool done = lcms_guarded(convert, &job, error);
    *result = job.result;
    return done;
}

typedef struct description {
    const colour_space *space;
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

bool cms_describe(const colour_space *space, int colours, buffer *icc, srcnn_error *error)
{
    description job = {.space = space, .colours = colours};
    return lcms_guarded(describe, &job, error) && buffer_append(icc, job.bytes, job.size, error);
}

typedef struct comparison {
    cms_colours one, other;
    int colours;
    bool same;
} comparison;

static void compare(void *context)
{
    comparison *job = context;
    job->same = are_alike(job->colours, job->one, job->other);
}

bool cms_compare(const buffer *icc, const colour_space *space, int colours, bool *same,
                 srcnn_error *error)
{
    comparison job = {.one = {.icc = icc}, .other = {.space = space}, .colours = colours};
    bool done = lcms_guarded(compare, &job, error);
    *same = job.same;
    return done;
}
