#include "io/colour/colour.h"

#include "io/colour/cms.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"

#include <assert.h>

void declare_converted(metadata *meta)
{
    buffer_free(&meta->icc);
    exif_declare_srgb(&meta->exif);
    meta->space = (colour_space){0};
    meta->colours_from = COLOURS_CONVERTED;
}

static void widen_pixel(float *pixel, const void *context)
{
    const srcnn_image *image = context;
    float step = image->sample == SRCNN_U8 ? 1.0f / 255 : 256.0f / 65535;
    for (int c = 0; c < colour_channels(image); c++)
        pixel[c] = (pixel[c] - 16 * step) / (219 * step);
}

/* No profile can say that black is 16 and white 235. */
static bool widen_range(picture *self, srcnn_error *error)
{
    bool narrow = self->meta.space.narrow_range;
    self->meta.space.narrow_range = false;
    return !narrow || picture_edit(self, self->image.channels, widen_pixel, &self->image, error);
}

static bool convert(picture *self, int colours, bool *changed, losses *lost, srcnn_error *error)
{
    metadata *meta = &self->meta;
    cms_colours from = {.icc = meta->colours_from == COLOURS_BY_PROFILE ? &meta->icc : NULL,
                        .space = &meta->space};
    cms_colours srgb = {.space = &(colour_space){0}};
    cms_result result;
    if (!cms_convert(&self->image, colours, from, srgb, &result, error))
        return false;
    if (result == CMS_ABSENT)
        note_loss(lost, "the colour profile is lost, and colours may shift; "
                        "install liblcms2-dev and build srcnn again");
    else if (result == CMS_BAD_PROFILE)
        note_loss(lost, "the colour profile is damaged, and was ignored");
    else if (is_hdr(&meta->space))
        note_loss(lost, "HDR is lost: the picture was converted to sRGB, with dimmer highlights");
    *changed = result == CMS_CONVERTED && !is_hdr(&meta->space);
    return true;
}

bool convert_to_srgb(picture *self, bool *changed, losses *lost, srcnn_error *error)
{
    if (!widen_range(self, error) ||
        !convert(self, colour_channels(&self->image), changed, lost, error))
        return false;
    declare_converted(&self->meta);
    return true;
}

bool describe_by_profile(picture *self, losses *lost, srcnn_error *error)
{
    metadata *meta = &self->meta;
    assert(!is_hdr(&meta->space));
    buffer_free(&meta->icc);
    if (!widen_range(self, error) ||
        !cms_describe(&meta->space, colour_channels(&self->image), &meta->icc, error))
        return false;
    if (meta->icc.size == 0)
        note_loss(lost, "the gamma and chromaticities are lost, and colours may shift");
    meta->colours_from = meta->icc.size > 0 ? COLOURS_BY_PROFILE : COLOURS_SRGB;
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
    self->meta.colours_from = COLOURS_BY_PROFILE;
    if (self->meta.icc.size > 0 && !convert(self, 4, &converted, lost, error))
        return false;
    declare_converted(&self->meta);
    return picture_edit(self, self->image.channels - 1, edit_inks, &converted, error);
}
