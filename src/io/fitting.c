#include "io/fitting.h"

#include "io/colour/colour.h"
#include "io/metadata/exif.h"
#include "io/metadata/xmp.h"

static bool loses_alpha(const picture *source, const fitting *to)
{
    return has_alpha(&source->image) && !(to->format->carries & CARRIES_ALPHA);
}

static bool turns_to_colour(const picture *source, const fitting *to)
{
    const float *behind = to->background;
    bool tinted = loses_alpha(source, to) && !to->alpha_is_data &&
                  (behind[0] != behind[1] || behind[1] != behind[2]);
    return source->image.channels < 3 && (tinted || !(to->format->carries & CARRIES_GREY));
}

static bool fit_colours(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    const metadata *meta = &source->meta;
    unsigned carries = to->format->carries;
    if (!describes_colours(meta))
        return true;
    if (to->strip || turns_to_colour(source, to) || !(carries & CARRIES_PROFILE)) {
        bool changed = false;
        if (!convert_to_srgb(source, &changed, lost, error))
            return false;
        if (changed && !to->strip)
            note_loss(lost, "colours were converted to sRGB: this %s cannot hold their profile",
                      to->format->name);
        return true;
    }
    return meta->icc.size > 0 || carries & CARRIES_GAMMA || profile_from_gamma(source, lost, error);
}

/* Before enlarging, so that the network sees the edges that the user will. */
static bool fit_alpha(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    if (!loses_alpha(source, to))
        return true;
    if (to->alpha_is_data) {
        note_loss(lost, "the alpha channel is lost: %s has no place for that", to->format->name);
        return picture_edit(source, colour_channels(&source->image), NULL, NULL, error);
    }
    int colours = turns_to_colour(source, to) ? 3 : colour_channels(&source->image);
    return picture_flatten(source, colours, to->background, error);
}

static void note_uncarried(const fitting *to, bool present, unsigned feature, const char *name,
                           losses *lost)
{
    const codec *format = to->format;
    if (!present || format->carries & feature)
        return;
    if (format->package && format->package_adds & feature)
        note_loss(lost, "%s lost; install %s and build srcnn again", name, format->package);
    else
        note_loss(lost, "%s lost: %s has no place for that", name, format->name);
}

static bool fit_metadata(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    metadata *meta = &source->meta;
    note_uncarried(to, meta->exif.size > 0, CARRIES_EXIF, "EXIF is", lost);
    note_uncarried(to, meta->xmp.size > 0, CARRIES_XMP, "XMP is", lost);
    note_uncarried(to, meta->dpi.x > 0, CARRIES_DPI, "the resolution is", lost);
    if (to->format != source->format || !(to->format->carries & CARRIES_EXTRAS)) {
        if (meta->extras_name)
            note_loss(lost, "the %s's %s lost", source->format->name, meta->extras_name);
        buffer_free(&meta->extras);
    }
    exif_update(&meta->exif, to->width, to->height);
    return xmp_update(&meta->xmp, to->width, to->height, error);
}

/* Unknown, unless the user has asked for one. */
static resolution resolution_to_state(const picture *source, const fitting *to)
{
    resolution own = source->meta.dpi;
    if (!to->scale_dpi || !own.per_inch)
        return resolution_make(to->dpi, to->dpi, true);
    return resolution_make(own.x * to->width / source->image.width,
                           own.y * to->height / source->image.height, true);
}

bool fit_to_format(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    if (!fit_colours(source, to, lost, error) || !fit_alpha(source, to, lost, error))
        return false;
    note_uncarried(to, source->image.sample == SRCNN_U16, CARRIES_16_BITS, "8 of 16 bits are",
                   lost);
    resolution stated = resolution_to_state(source, to);
    if (to->strip)
        metadata_free(&source->meta);
    source->meta.alpha_is_data = to->alpha_is_data;
    if (stated.x > 0) {
        source->meta.dpi = stated;
        if (source->meta.exif.size > 0 && !exif_set_resolution(&source->meta.exif, stated, error))
            return false;
    }
    return fit_metadata(source, to, lost, error);
}
