/* A still picture's way from decoder to encoder. */
#include "base/system.h"
#include "cli/naming.h"
#include "cli/sizing.h"
#include "cli/task.h"

typedef struct still {
    task *owner;
    picture source;
    const codec *format; /* of the result */
    size_t reserved;
} still;

static srcnn_sample stored_sample(const codec *format, srcnn_sample sample)
{
    return format->has_16_bits ? sample : SRCNN_U8;
}

static bool result_shape(const still *self, const srcnn_image *source, srcnn_image *shape,
                         srcnn_error *error)
{
    *shape = (srcnn_image){.channels = source->channels,
                           .sample = stored_sample(self->format, source->sample)};
    return target_size(self->owner->run->given, source->width, source->height, shape, error) &&
           codec_check_size(self->format, shape, error);
}

/* Refuses a result that could never be saved, before the source is even decoded. */
static bool admit(void *context, const srcnn_image *source, srcnn_error *error)
{
    still *self = context;
    srcnn_image shape;
    if (!result_shape(self, source, &shape, error))
        return false;
    self->reserved = image_bytes(source);
    pipeline_reserve(self->owner->bands->line, self->reserved);
    return true;
}

static bool read_source(still *self, const input_file *from, outcome *result)
{
    double start = clock_seconds();
    decoding reading = {.result = &self->source,
                        .lost = &result->lost,
                        .max_pixels = self->owner->run->given->max_pixels,
                        .admit = admit,
                        .context = self};
    bool decoded = decode(&reading, from, &result->error);
    result->decoding = clock_seconds() - start;
    return decoded;
}

static bool next_band(void *context, srcnn_image *band, srcnn_error *error)
{
    task *owner = ((still *)context)->owner;
    double start = clock_seconds();
    bool filled = feed_next(owner->bands, band, error);
    owner->result.encoding -= clock_seconds() - start;
    return filled;
}

static bool write_result(still *self, FILE *to, outcome *result)
{
    const batch *run = self->owner->run;
    encoding writing = {.file = to,
                        .meta = &self->source.meta,
                        .quality = run->given->quality,
                        .lost = &result->lost,
                        .next_band = next_band,
                        .context = self};
    if (!result_shape(self, &self->source.image, &writing.shape, &result->error))
        return false;
    result->width = writing.shape.width;
    result->height = writing.shape.height;
    srcnn_request request = {.size = sizeof request,
                             .model = run->model,
                             .source = self->source.image,
                             .width = writing.shape.width,
                             .height = writing.shape.height};

    double start = clock_seconds();
    bool written = feed_start(self->owner->bands, run->upscaler, &request, writing.shape.sample,
                              (int64_t)self->owner->index, &result->error) &&
                   self->format->write(&writing, &result->error);
    result->encoding += clock_seconds() - start;
    feed_stop(self->owner->bands);
    return written;
}

bool upscale_still(task *owner, const input_file *from, FILE *to)
{
    const char *path = owner->run->list->jobs[owner->index].output;
    still self = {.owner = owner, .format = output_format(owner->run->given, path, from->format)};
    bool done = read_source(&self, from, &owner->result) && write_result(&self, to, &owner->result);
    picture_free(&self.source);
    pipeline_release(owner->bands->line, self.reserved);
    return done;
}
