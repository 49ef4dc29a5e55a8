#include "io/colour.h"

#include "io/cms.h"

#include <string.h>

bool profile_is_for(const metadata *meta, const char *kind)
{
    enum { KIND = 16, HEADER_SIZE = 128 };
    return meta->icc.size == 0 ||
           (meta->icc.size > HEADER_SIZE && memcmp(meta->icc.data + KIND, kind, 4) == 0);
}

bool describes_colours(const metadata *meta)
{
    return meta->icc.size > 0 || meta->space.gamma > 0 || meta->space.chromaticities[0] > 0;
}

static void note_unconverted(cms_result result, losses *lost)
{
    if (result == CMS_ABSENT)
        note_loss(lost, "the colour profile is lost, and colours may shift; "
                        "install liblcms2-dev and build srcnn again");
    else if (result == CMS_BAD_PROFILE)
        note_loss(lost, "the colour profile is damaged, and was ignored");
}

static void forget_colour_space(metadata *meta)
{
    buffer_free(&meta->icc);
    meta->space = (gamma_space){0};
}

bool convert_to_srgb(picture *self, losses *lost)
{
    cms_result result = cms_convert(&self->image, colour_channels(&self->image), &self->meta);
    note_unconverted(result, lost);
    forget_colour_space(&self->meta);
    return result == CMS_CONVERTED;
}

bool profile_from_gamma(picture *self, losses *lost, srcnn_error *error)
{
    metadata *meta = &self->meta;
    if (!cms_describe(&meta->space, colour_channels(&self->image), &meta->icc, error))
        return false;
    if (meta->icc.size == 0)
        note_loss(lost, "the gamma and chromaticities are lost, and colours may shift");
    return true;
}

static void edit_inks(float *pixel, const void *context)
{
    bool converted = *(const bool *)context;
    for (int c = 0; c < 3 && !converted; c++)
        pixel[c] = (1 - pixel[c]) * (1 - pixel[3]);
    pixel[3] = pixel[4];
}

bool convert_inks(picture *self, losses *lost, srcnn_error *error)
{
    cms_result result =
        self->meta.icc.size > 0 ? cms_convert(&self->image, 4, &self->meta) : CMS_ALREADY_SRGB;
    note_unconverted(result, lost);
    forget_colour_space(&self->meta);
    return picture_edit(self, self->image.channels - 1, edit_inks, &(bool){result == CMS_CONVERTED},
                        error);
}
