/* The way of a still, a page or a frame of an animation: the encoder pulls it band by band. */
#include "base/system.h"
#include "cli/console.h"
#include "cli/upscale/conversion.h"
#include "cli/upscale/pixel_art.h"
#include "cli/upscale/sizing.h"
#include "io/fitting.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_QUALITY = 95, LOSSLESS_QUALITY = 100 };

static bool find_shape(conversion *whole, const srcnn_image *source, srcnn_error *error)
{
    srcnn_image *shape = &whole->writing.shape;
    *shape = (srcnn_image){.channels = source->channels,
                           .sample = codec_result_sample(whole->format, source->sample)};
    return target_size(whole->given, source->width, source->height, shape, error) &&
           codec_check_size(whole->format, shape, error);
}

static int quality_for(const conversion *whole, const picture *source)
{
    bool stays_lossless = whole->format == source->format && !source->lossy;
    /* Lossy WebP cannot make a pixel more transparent without coding all around it afresh. */
    bool would_flicker = whole->format == &webp_codec && whole->reading.frames.kind == ANIMATION &&
                         has_alpha(&source->image);
    if (whole->given->quality)
        return whole->given->quality;
    return stays_lossless || would_flicker ? LOSSLESS_QUALITY : DEFAULT_QUALITY;
}

/* Refuses a result that could never be saved, before the source is even decoded. */
static bool admit(void *context, const srcnn_image *upright, size_t scratch_bytes,
                  srcnn_error *error)
{
    conversion *whole = context;
    const picture *source = whole->reading.result;
    const srcnn_image *shape = &whole->writing.shape;
    if (!find_shape(whole, upright, error) ||
        (whole->reading.frames_read == 0 && !task_check_remake(whole->owner, shape, error)))
        return false;
    size_t copies = source->meta.orientation > 1 ? 2 : 1; /* while it is turned upright */
    size_t held = whole->reading.frames.kind == ANIMATION ? (size_t)whole->format->frames_held : 0;
    task_book(whole->owner,
              copies * image_bytes(upright) + scratch_bytes + held * image_bytes(shape) +
                  codec_writing_bytes(whole->format, shape, quality_for(whole, source)));
    return true;
}

static void hint_at_nearest(const conversion *whole, const srcnn_image *source)
{
    const batch *run = whole->owner->run;
    bool grows = whole->writing.shape.width > source->width;
    if (grows && !whole->given->quiet && !keeps_pixels_whole(whole->given) && !run->news->hinted &&
        looks_like_pixel_art(source) && !atomic_exchange(&run->news->hinted, true))
        say("%s looks like pixel art; -m nearest would keep its pixels whole",
            run->list->jobs[whole->owner->index].input);
}

static bool fit_source(conversion *whole, picture *source, srcnn_error *error)
{
    const settings *given = whole->given;
    fitting to = {.format = whole->format,
                  .width = whole->writing.shape.width,
                  .height = whole->writing.shape.height,
                  .strip = given->strip,
                  .dpi = target_dpi(given, source->image.width, source->image.height),
                  .scale_dpi = given->scale_dpi,
                  .alpha_is_data = given->alpha_is_data};
    memcpy(to.background, given->background, sizeof to.background);
    return fit_to_format(source, &to, &whole->owner->result.lost, error) &&
           find_shape(whole, &source->image, error);
}

static bool next_band(void *context, srcnn_image *band, srcnn_error *error)
{
    conversion *whole = context;
    order served;
    task *owner = whole->owner;
    double start = clock_seconds();
    if (!task_check_losses(owner, error) || !feed_next(owner->bands, &served, error) ||
        (whole->given->verify && !verifier_check(whole->state, &served, 0, error)))
        return false;
    *band = served.band;
    owner->result.backend = served.backend;
    owner->result.encoding -= clock_seconds() - start;
    task_advance(owner, (double)band->height / whole->writing.shape.height /
                            (double)whole->reading.frames.count);
    return true;
}

static bool prepare(conversion *whole, lane *next, srcnn_error *error)
{
    if (whole->reading.frames_read == 1)
        hint_at_nearest(whole, &next->source.image);
    whole->writing.meta = &next->source.meta;
    whole->writing.quality = quality_for(whole, &next->source);
    return fit_source(whole, &next->source, error) && task_check_losses(whole->owner, error);
}

static size_t working_bytes(const conversion *whole)
{
    enum { ENCODER_BANDS = 2 }; /* one filtered and one compressed, at worst */
    const feed *bands = whole->owner->bands;
    size_t band = feed_band_bytes(bands), stream = srcnn_stream_bytes(bands->coming.stream);
    size_t second_opinion = whole->given->verify ? stream + band : 0;
    return stream + feed_added_bytes(bands) + ENCODER_BANDS * band + second_opinion;
}

static bool enlarge(conversion *whole, lane *next, srcnn_error *error)
{
    task *owner = whole->owner;
    const settings *given = whole->given;
    const srcnn_image *shape = &whole->writing.shape;
    srcnn_request request = {.size = sizeof request,
                             .model = whole->model,
                             .source = next->source.image,
                             .width = shape->width,
                             .height = shape->height,
                             .wrap = given->wrap,
                             .alpha = given->alpha_is_data ? SRCNN_ALPHA_DATA : SRCNN_ALPHA_COVER,
                             .max_scale = SRCNN_MAX_SIDE};
    srcnn_upscaler *upscaler = pipeline_upscaler(owner->bands->line);
    if (!upscaler ||
        !feed_start(owner->bands, upscaler, &request, shape->sample, (int64_t)owner->index, error))
        return false;
    booking_work(&owner->memory, working_bytes(whole));
    return !given->verify ||
           verifier_start(whole->state, upscaler, owner->run->threads_each, &request, error);
}

static void release(conversion *whole, lane *done)
{
    feed_stop(whole->owner->bands);
    picture_free(&done->source);
    booking_release(&whole->owner->memory);
}

static bool open_way(conversion *whole, const codec *source, srcnn_error *error)
{
    (void)source;
    whole->writing.next_band = next_band;
    whole->state = allocate(1, sizeof(verifier), error);
    return whole->state != NULL;
}

static void close_way(conversion *whole)
{
    verifier_finish(whole->state, &whole->owner->result.verified);
    free(whole->state);
}

const frame_way in_bands = {.open = open_way,
                            .admit = admit,
                            .prepare = prepare,
                            .enlarge = enlarge,
                            .release = release,
                            .close = close_way};
