#include "io/fitting.h"

#include "io/colour/colour.h"
#include "io/colour/space.h"
#include "io/levels.h"
#include "io/metadata/exif.h"
#include "io/metadata/geotiff.h"
#include "io/metadata/orientation.h"
#include "io/metadata/xmp.h"

static bool loses_alpha(const picture *source, const fitting *to)
{
    return has_alpha(&source->image) && !(to->format->carries & CARRIES_ALPHA);
}

static bool becomes_colour(const picture *source, const fitting *to)
{
    const float *behind = to->background;
    bool tinted = loses_alpha(source, to) && !to->alpha_is_data &&
                  (behind[0] != behind[1] || behind[1] != behind[2]);
    return source->image.channels < 3 && (tinted || !(to->format->carries & CARRIES_GREY));
}

/* Whether the result can describe its colours just as the source did. Tags and EXIF count only
 * within one format: few programs look for them in another. But nothing else can describe HDR. */
static bool keeps_description(const picture *source, const fitting *to)
{
    unsigned carries = to->format->carries;
    if (to->strip || becomes_colour(source, to))
        return false;
    if (source->meta.colours_from == COLOURS_BY_PROFILE)
        return carries & CARRIES_PROFILE;
    if (source->meta.colours_from == COLOURS_BY_EXIF)
        return to->format == source->format && carries & CARRIES_EXIF;
    cicp codes;
    bool is_plain_hdr =
        is_hdr(&source->meta.space) && codes_of_tags(&source->meta, &codes) && codes.full_range;
    return (to->format == source->format || is_plain_hdr) && carries & CARRIES_COLOUR_TAGS;
}

static bool fit_colours(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    metadata *meta = &source->meta;
    if (meta->colours_from == COLOURS_SRGB || meta->colours_from == COLOURS_CONVERTED ||
        keeps_description(source, to))
        return true;
    if (meta->colours_from == COLOURS_BY_UNKNOWN_TAGS) {
        const cicp *codes = &meta->claims.codes;
        note_loss(lost, "the colour space (CICP %d/%d/%d) is lost, and colours may shift",
                  codes->primaries, codes->transfer, codes->matrix);
        meta->colours_from = COLOURS_SRGB;
        return true;
    }
    if (!to->strip && !becomes_colour(source, to) && to->format->carries & CARRIES_PROFILE &&
        !is_hdr(&meta->space))
        return describe_by_profile(source, lost, error);
    bool changed = false;
    if (!convert_to_srgb(source, &changed, lost, error))
        return false;
    if (changed && !to->strip)
        note_loss(lost, "colours were converted to sRGB: this %s cannot hold their profile",
                  to->format->name);
    return true;
}

static bool is_partly_clear(const srcnn_image *image)
{
    for (int y = 0; has_alpha(image) && y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            float pixel[4];
            image_load(image, x, y, 1, pixel);
            if (pixel[image->channels - 1] > 0.01f && pixel[image->channels - 1] < 0.99f)
                return true;
        }
    }
    return false;
}

/* Before enlarging, so that the network sees the edges that the user will. */
static bool fit_alpha(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    if (to->format->has_one_bit_alpha && is_partly_clear(&source->image))
        note_loss(lost, "partial transparency is lost: %s has no place for that", to->format->name);
    if (!loses_alpha(source, to))
        return true;
    if (to->alpha_is_data) {
        note_loss(lost, "the alpha channel is lost: %s has no place for that", to->format->name);
        return picture_edit(source, colour_channels(&source->image), NULL, NULL, error);
    }
    int colours = becomes_colour(source, to) ? 3 : colour_channels(&source->image);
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

static void fit_depth(picture *source, const fitting *to, losses *lost)
{
    char bits[40];
    int depth = source->meta.depth ? source->meta.depth : 16;
    snprintf(bits, sizeof bits, "%d of %d bits are", depth - 8, depth);
    note_uncarried(to, source->image.sample == SRCNN_U16, CARRIES_16_BITS, bits, lost);
    if (source->image.sample != SRCNN_F32)
        return;
    level_coding *levels = &source->meta.levels;
    bool carried = to->format->carries & CARRIES_32_BITS;
    if (levels->bits == 0)
        spread_floats(&source->image, carried, levels);
    if (carried)
        return;
    const char *kind = levels->bits == 0   ? "floating-point"
                       : levels->is_signed ? "signed"
                                           : "32-bit";
    note_loss(lost, "the %s samples became plain ones of %d bits; TIFF would keep them", kind,
              8 * (int)sample_bytes(codec_result_sample(to->format, SRCNN_F32)));
    if (levels->white > levels->black)
        note_loss(lost, "%.10g was taken for black, and %.10g for white", levels->black,
                  levels->white);
    if (clip_levels(&source->image))
        note_loss(lost, "samples below 0 or above 1 were clipped");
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

static void drop_uncarried(picture *source, const fitting *to, losses *lost)
{
    metadata *meta = &source->meta;
    unsigned carries = to->format->carries;
    note_uncarried(to, meta->exif.size > 0, CARRIES_EXIF, "EXIF is", lost);
    note_uncarried(to, meta->xmp.size > 0, CARRIES_XMP, "XMP is", lost);
    note_uncarried(to, meta->dpi.x > 0, CARRIES_DPI, "the resolution is", lost);
    if (!(carries & CARRIES_EXIF))
        buffer_free(&meta->exif);
    if (!(carries & CARRIES_XMP))
        buffer_free(&meta->xmp);
    /* Programs that draw maps ignore the orientation, so there is no telling what was meant. */
    bool turns_a_map = meta->extra_kinds & EXTRA_GEOGRAPHY && meta->orientation > 1;
    if (to->format != source->format || !(carries & CARRIES_EXTRAS) || turns_a_map)
        metadata_drop_extras(meta, source->format->name, lost);
}

static bool reshape_metadata(picture *source, const fitting *to, bool states_resolution,
                             losses *lost, srcnn_error *error)
{
    metadata *meta = &source->meta;
    const srcnn_image *upright = &source->image;
    bool sideways = turns_sideways(meta->orientation);
    reshaping how = {.orientation = meta->orientation,
                     .stored = {sideways ? upright->height : upright->width,
                                sideways ? upright->width : upright->height},
                     .result = {to->width, to->height},
                     .new_resolution =
                         states_resolution || (sideways && meta->dpi.x != meta->dpi.y)};
    if (meta->extra_kinds & EXTRA_GEOGRAPHY)
        geotiff_reshape(&meta->extras, &how);
    exif_reshape(&meta->exif, &how, lost);
    return (!how.new_resolution || meta->exif.size == 0 ||
            exif_set_resolution(&meta->exif, meta->dpi, error)) &&
           xmp_reshape(meta, &how, lost, error);
}

bool fit_to_format(picture *source, const fitting *to, losses *lost, srcnn_error *error)
{
    metadata *meta = &source->meta;
    if (!fit_colours(source, to, lost, error) || !fit_alpha(source, to, lost, error))
        return false;
    fit_depth(source, to, lost);
    meta->alpha_is_data = to->alpha_is_data;
    resolution stated = resolution_to_state(source, to);
    if (to->strip)
        metadata_strip(meta);
    if (stated.x > 0)
        meta->dpi = stated;
    drop_uncarried(source, to, lost);
    if (!reshape_metadata(source, to, stated.x > 0, lost, error))
        return false;
    note_losses(lost, &meta->unread);
    return true;
}
