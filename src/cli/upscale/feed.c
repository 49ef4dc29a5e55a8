#include "cli/upscale/feed.h"

#include "base/numbers.h"
#include "image/image.h"

bool feed_start(feed *self, srcnn_upscaler *upscaler, const srcnn_request *request,
                srcnn_sample sample, int64_t rank, srcnn_error *error)
{
    self->coming = (order){
        .stream = srcnn_begin(upscaler, request, error),
        .band = {.width = request->width, .channels = request->source.channels, .sample = sample},
        .rank = rank};
    if (!self->coming.stream)
        return false;
    self->rows_unordered = request->height;
    self->band_height = srcnn_band_height(self->coming.stream);
    return true;
}

size_t feed_band_bytes(const feed *self)
{
    return row_bytes(&self->coming.band) * (size_t)self->band_height;
}

size_t feed_kept_bytes(const feed *self)
{
    return self->memories[0].bytes.capacity + self->memories[1].bytes.capacity;
}

size_t feed_added_bytes(const feed *self)
{
    size_t each = feed_band_bytes(self), added = 0;
    for (int i = 0; i < COUNT_OF(self->memories); i++) {
        size_t kept = self->memories[i].bytes.capacity;
        added += each > kept ? each - kept : 0;
    }
    return added;
}

static bool order_next(feed *self, srcnn_error *error)
{
    srcnn_image *band = &self->coming.band;
    band->height = min_int(self->band_height, self->rows_unordered);
    if (band->height == 0)
        return true;
    self->rows_unordered -= band->height;
    self->latest = !self->latest;
    band_memory *memory = self->coming.memory = &self->memories[self->latest];
    if (image_bytes(band) > memory->bytes.capacity)
        pipeline_free_memory(self->line, memory);
    if (!image_place(band, &memory->bytes, error))
        return false;
    pipeline_place(self->line, &self->coming);
    return true;
}

bool feed_next(feed *self, order *served, srcnn_error *error)
{
    if (self->coming.band.height == 0 && !order_next(self, error))
        return false;
    if (!pipeline_await(self->line, &self->coming, error))
        return false;
    *served = self->coming;
    return order_next(self, error);
}

void feed_stop(feed *self)
{
    (void)pipeline_await(self->line, &self->coming, NULL);
    srcnn_end(self->coming.stream);
    self->coming.stream = NULL;
    self->latest = 0;
}

void feed_free(feed *self)
{
    for (int i = 0; i < COUNT_OF(self->memories); i++)
        pipeline_free_memory(self->line, &self->memories[i]);
}
