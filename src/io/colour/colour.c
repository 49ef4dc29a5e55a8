#include "io/colour/colour.h"

#include "io/colour/cms.h"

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

static bool convert(picture *self, int colours, bool *changed, losses *lost, srcnn_error *error)
{
    cms_result result;
    if (!cms_convert(&self->image, colours, &self->meta, &result, error))
        return false;
    if (result == CMS_ABSENT)
        note_loss(lost, "the colour profile is lost, and colours may shift; "
                        "install liblcms2-dev and build srcnn again");
    else if (result == CMS_BAD_PROFILE)
        note_loss(lost, "the colour profile is damaged, and was ignored");
    *changed = result == CMS_CONVERTED;
    buffer_free(&self->meta.icc);
    return true;
}

bool convert_to_srgb(picture *self, bool *changed, losses *lost, srcnn_error *error)
{
    bool done = convert(self, colour_channels(&self->image), changed, lost, error);
    self->meta.space = (gamma_space){0};
    return done;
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
    bool converted = false;
    return (self->meta.icc.size == 0 || convert(self, 4, &converted, lost, error)) &&
           picture_edit(self, self->image.channels - 1, edit_inks, &converted, error);
}
