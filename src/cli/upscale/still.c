/* A still picture's way from decoder to encoder. */
#include "base/system.h"
#include "cli/console.h"
#include "cli/upscale/pixel_art.h"
#include "cli/upscale/sizing.h"
#include "cli/upscale/task.h"
#include "io/fitting.h"

#include <string.h>

enum { DEFAULT_QUALITY = 95, LOSSLESS_QUALITY = 100 };

typedef struct still {
    task *owner;
    const settings *given;
    picture source;
    const codec *format; /* of the result */
    srcnn_image shape;   /* likewise */
    verifier second_opinion;
} still;

static bool find_shape(still *self, const srcnn_image *source, srcnn_error *error)
{
    self->shape = (srcnn_image){.channels = source->channels,
                                .sample = codec_result_sample(self->format, source->sample)};
    return target_size(self->given, source->width, source->height, &self->shape, error) &&
           codec_check_size(self->format, &self->shape, error);
}

static int quality_for(const still *self)
{
    bool stays_lossless = self->format == self->source.format && !self->source.lossy;
    return self->given->quality ? self->given->quality
           : stays_lossless     ? LOSSLESS_QUALITY
                                : DEFAULT_QUALITY;
}

/* Refuses a result that could never be saved, before the source is even decoded. */
static bool admit(void *context, const srcnn_image *source, size_t scratch_bytes,
                  srcnn_error *error)
{
    still *self = context;
    if (!find_shape(self, source, error) || !task_check_remake(self->owner, &self->shape, error))
        return false;
    size_t copies = self->source.meta.orientation > 1 ? 2 : 1; /* while it is turned upright */
    task_book(self->owner, copies * image_bytes(source) + scratch_bytes +
                               codec_writing_bytes(self->format, &self->shape, quality_for(self)));
    return true;
}

static void hint_at_nearest(const still *self)
{
    const batch *run = self->owner->run;
    const srcnn_image *source = &self->source.image;
    bool grows = self->shape.width > source->width;
    if (grows && !self->given->quiet && !keeps_pixels_whole(self->given) && !run->news->hinted &&
        looks_like_pixel_art(source) && !atomic_exchange(&run->news->hinted, true))
        say("%s looks like pixel art; -m nearest would keep its pixels whole",
            run->list->jobs[self->owner->index].input);
}

static bool read_source(still *self, const input_file *from, outcome *result)
{
    double start = clock_seconds();
    decoding reading = {.result = &self->source,
                        .lost = &result->lost,
                        .max_pixels = self->given->max_pixels,
                        .alpha_is_data = self->given->alpha_is_data,
                        .admit = admit,
                        .context = self};
    bool decoded = decode(&reading, from, &result->error);
    result->decoding = clock_seconds() - start;
    if (decoded)
        hint_at_nearest(self);
    return decoded;
}

static bool fit_source(still *self, outcome *result)
{
    const settings *given = self->given;
    fitting to = {.format = self->format,
                  .width = self->shape.width,
                  .height = self->shape.height,
                  .strip = given->strip,
                  .dpi = target_dpi(given, self->source.image.width, self->source.image.height),
                  .scale_dpi = given->scale_dpi,
                  .alpha_is_data = given->alpha_is_data};
    memcpy(to.background, given->background, sizeof to.background);
    return fit_to_format(&self->source, &to, &result->lost, &result->error) &&
           find_shape(self, &self->source.image, &result->error);
}

static bool next_band(void *context, srcnn_image *band, srcnn_error *error)
{
    still *self = context;
    order served;
    task *owner = self->owner;
    double start = clock_seconds();
    if (!task_check_losses(owner, error) || !feed_next(owner->bands, &served, error) ||
        (self->given->verify && !verifier_check(&self->second_opinion, &served, 0, error)))
        return false;
    *band = served.band;
    owner->result.encoding -= clock_seconds() - start;
    task_advance(owner, (double)band->height / self->shape.height);
    return true;
}

static size_t working_bytes(const still *self)
{
    enum { ENCODER_BANDS = 2 }; /* one filtered and one compressed, at worst */
    const feed *bands = self->owner->bands;
    size_t band = feed_band_bytes(bands), stream = srcnn_stream_bytes(bands->coming.stream);
    size_t second_opinion = self->given->verify ? stream + band : 0;
    return stream + feed_added_bytes(bands) + ENCODER_BANDS * band + second_opinion;
}

static bool write_result(still *self, FILE *to, outcome *result)
{
    const batch *run = self->owner->run;
    result->width = self->shape.width;
    result->height = self->shape.height;
    srcnn_request request = {.size = sizeof request,
                             .model = task_choose_model(self->owner, self->source.jpeg_quality),
                             .source = self->source.image,
                             .width = self->shape.width,
                             .height = self->shape.height,
                             .wrap = self->given->wrap,
                             .alpha =
                                 self->given->alpha_is_data ? SRCNN_ALPHA_DATA : SRCNN_ALPHA_COVER,
                             .max_scale = SRCNN_MAX_SIDE};
    encoding writing = {.file = to,
                        .shape = self->shape,
                        .meta = &self->source.meta,
                        .quality = quality_for(self),
                        .threads = run->threads_each,
                        .lost = &result->lost,
                        .next_band = next_band,
                        .context = self};

    srcnn_upscaler *upscaler = pipeline_upscaler(self->owner->bands->line);
    if (!upscaler)
        return false;
    bool started = feed_start(self->owner->bands, upscaler, &request, self->shape.sample,
                              (int64_t)self->owner->index, &result->error);
    if (started)
        booking_work(&self->owner->memory, working_bytes(self));
    double start = clock_seconds();
    bool written =
        started &&
        (!self->given->verify || verifier_start(&self->second_opinion, upscaler, run->threads_each,
                                                &request, &result->error)) &&
        self->format->write(&writing, &result->error);
    result->encoding += clock_seconds() - start;
    verifier_finish(&self->second_opinion, &result->verified);
    feed_stop(self->owner->bands);
    return written;
}

bool upscale_still(task *owner, const input_file *from, const codec *format, FILE *to)
{
    outcome *result = &owner->result;
    still self = {.owner = owner, .given = owner->run->given, .format = format};
    bool done = read_source(&self, from, result) && fit_source(&self, result) &&
                task_check_losses(owner, &result->error) && write_result(&self, to, result);
    picture_free(&self.source);
    return done;
}
