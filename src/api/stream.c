/* Checks a caller's pictures, and hands out the result band by band. */
#include "api/checks.h"
#include "api/route.h"
#include "base/numbers.h"

#include <stdlib.h>

struct srcnn_stream {
    chain stages;
    window result; /* holds rows only for bands that split the last stage's groups of rows */
    int next_row;
    int bits; /* as requested */
};

static bool check_extent(double origin, double extent, int source_size, int result_size,
                         int max_scale, srcnn_error *error)
{
    double leeway = 4.0 * source_size;
    if (!(extent > 0 && origin >= -leeway && origin + extent <= source_size + leeway))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the region is empty, or far outside the source");
    return extent / result_size * max_scale > 1 - 1e-13 ||
           FAIL(error, SRCNN_ERROR_LIMIT, "%d pixels are more than %d times %g", result_size,
                max_scale, extent);
}

/* Fills in the defaults too. */
static bool check_request(srcnn_request *request, srcnn_error *error)
{
    const srcnn_image *source = &request->source;
    srcnn_region *region = &request->region;
    if (!request->model)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the model is NULL");
    if ((unsigned)request->alpha > SRCNN_ALPHA_DATA)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "there is no kind of alpha %d",
                    (int)request->alpha);
    if (request->max_scale < 0 || request->max_scale > SRCNN_MAX_SIDE)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "max_scale must be from 0 to %d", SRCNN_MAX_SIDE);
    if (request->bits < 0)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the number of bits is negative");
    if (request->max_scale == 0)
        request->max_scale = SRCNN_MAX_SCALE;
    if (region->width == 0 && region->height == 0)
        *region = (srcnn_region){0, 0, source->width, source->height};
    return check_image(source, "source", error) &&
           check_size(request->width, request->height, "result", error) &&
           check_extent(region->x, region->width, source->width, request->width, request->max_scale,
                        error) &&
           check_extent(region->y, region->height, source->height, request->height,
                        request->max_scale, error);
}

srcnn_stream *srcnn_begin(srcnn_upscaler *upscaler, const srcnn_request *given, srcnn_error *error)
{
    if (!upscaler) {
        error_set(error, SRCNN_ERROR_ARGUMENT, "the upscaler is NULL");
        return NULL;
    }
    srcnn_request request = {0};
    if (!check_process(upscaler, error) || !copy_sized(&request, sizeof request, given, error) ||
        !check_request(&request, error))
        return NULL;
    srcnn_stream *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->stages.upscaler = upscaler;
    self->bits = request.bits;
    self->result.from = route_request(&self->stages, &request);
    if (self->result.from)
        return self;
    fail_with(error, &self->stages.error);
    srcnn_end(self);
    return NULL;
}

int srcnn_band_height(const srcnn_stream *self)
{
    return stage_band_height(self->result.from);
}

size_t srcnn_stream_bytes(const srcnn_stream *self)
{
    return stage_bytes(self->result.from, srcnn_band_height(self));
}

static bool read_rows(srcnn_stream *self, const srcnn_image *rows, srcnn_error *error)
{
    stage *last = self->result.from;
    span wanted = {self->next_row, rows->height};
    self->next_row += wanted.count;
    if (wanted.first % last->row_multiple == 0 && wanted.count % last->row_multiple == 0)
        return last->fill(last, wanted.first, rows, error);
    srcnn_image held;
    if (!window_rows(&self->result, wanted, &held, error))
        return false;
    image_copy(&held, rows);
    return true;
}

bool srcnn_read(srcnn_stream *self, const srcnn_image *band, srcnn_error *error)
{
    if (!self)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the stream is NULL");
    const srcnn_image *result = &self->result.from->picture;
    if (!check_process(self->stages.upscaler, error) || !check_image(band, "band", error))
        return false;
    if (band->width != result->width || band->channels != result->channels)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "a band must be %d pixels of %d channels wide",
                    result->width, result->channels);
    if (band->height > result->height - self->next_row)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "only %d rows are left to read",
                    result->height - self->next_row);

    self->stages.is_deep = band->sample != SRCNN_U8 && (self->bits == 0 || self->bits > 8);
    for (int y = 0, most = srcnn_band_height(self); y < band->height; y += most) {
        srcnn_image rows = image_rows(band, y, min_int(most, band->height - y));
        if (!read_rows(self, &rows, error))
            return false;
    }
    return true;
}

void srcnn_end(srcnn_stream *self)
{
    if (!self)
        return;
    chain_free(&self->stages);
    buffer_free(&self->result.storage);
    free(self);
}

bool srcnn_upscale(srcnn_upscaler *upscaler, const srcnn_model *model, const srcnn_image *source,
                   const srcnn_image *result, srcnn_error *error)
{
    if (!check_image(source, "source", error) || !check_image(result, "result", error))
        return false;
    srcnn_request request = {.size = sizeof request,
                             .model = model,
                             .source = *source,
                             .width = result->width,
                             .height = result->height};
    srcnn_stream *stream = srcnn_begin(upscaler, &request, error);
    bool done = stream && srcnn_read(stream, result, error);
    srcnn_end(stream);
    return done;
}
