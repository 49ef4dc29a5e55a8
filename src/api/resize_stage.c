/* Resampling to any size, on the CPU's threads. */
#include "api/stage.h"

#include "base/numbers.h"

#include <math.h>

enum { PATCH_WIDTH = 512, PATCH_HEIGHT = 128 };

typedef struct resize {
    stage base;
    pool *threads;
    axis across, down;

    /* The strip in hand. */
    srcnn_image source, result;
    int source_row, result_row;

    resampler samplers[]; /* one for each thread */
} resize;

static bool resize_patch(void *context, int index, int thread, srcnn_error *error)
{
    resize *self = context;
    const srcnn_image *result = &self->result;
    int columns = divide_up(result->width, PATCH_WIDTH);
    int x = index % columns * PATCH_WIDTH, y = index / columns * PATCH_HEIGHT;
    rect patch = {x, self->result_row + y, min_int(PATCH_WIDTH, result->width - x),
                  min_int(PATCH_HEIGHT, result->height - y)};
    axis down = self->down;
    down.skipped = self->source_row;

    resampler *sampler = &self->samplers[thread];
    if (!resampler_start(sampler, &self->source, ALL_CHANNELS, self->across, down, patch, error))
        return false;
    float row[PATCH_WIDTH * 4];
    for (int i = 0; i < patch.height; i++) {
        resampler_row(sampler, i, row);
        image_store(result, x, y + i, patch.width, row);
    }
    return true;
}

static bool fill(stage *base, int first_row, const srcnn_image *rows, srcnn_error *error)
{
    resize *self = (resize *)base;
    const srcnn_image *input = &base->inputs[0].from->picture;
    /* Strips hold the input's window to about a band, however much is shrunk. */
    double band = stage_band_height(base->inputs[0].from);
    int strip = (int)fmin(ceil(band / self->down.step), rows->height);
    for (int y = 0; y < rows->height; y += strip) {
        span target = {first_row + y, min_int(strip, rows->height - y)};
        span needed = axis_source_span(self->down, target, input->height);
        self->result = image_rows(rows, y, target.count);
        self->result_row = target.first;
        self->source_row = needed.first;
        int patches = divide_up(rows->width, PATCH_WIDTH) * divide_up(target.count, PATCH_HEIGHT);
        if (!window_rows(&base->inputs[0], needed, &self->source, error) ||
            !pool_run(self->threads, patches, resize_patch, self, error))
            return false;
    }
    return true;
}

static void release(stage *base)
{
    resize *self = (resize *)base;
    for (int i = 0; i < pool_size(self->threads); i++)
        resampler_free(&self->samplers[i]);
}

/* Each thread that gets a patch holds the input's rows under it, stretched. */
static size_t scratch_bytes(const stage *self, axis down, int threads)
{
    const srcnn_image *input = &self->inputs[0].from->picture, *result = &self->picture;
    int band = stage_band_height(self->inputs[0].from);
    double rows = fmin(fmin(PATCH_HEIGHT * down.step, band) + axis_tap_count(down), input->height);
    double patches = (double)divide_up(result->width, PATCH_WIDTH) *
                     divide_up(stage_band_height(self), PATCH_HEIGHT);
    srcnn_image patch = {.width = min_int(PATCH_WIDTH, result->width),
                         .height = (int)rows,
                         .channels = result->channels,
                         .sample = SRCNN_F32};
    return image_bytes(&patch) * (size_t)fmin(threads, patches);
}

static stage *add(chain *owner, stage *input, axis across, axis down)
{
    pool *threads = owner->upscaler->threads;
    resize *self = chain_add(owner, sizeof *self + pool_size(threads) * sizeof(resampler), input);
    if (!self)
        return NULL;
    self->base.picture.width = across.size;
    self->base.picture.height = down.size;
    self->base.margin = (int)fmin(input->margin / down.step, down.size);
    self->base.fill = fill;
    self->base.release = release;
    self->base.scratch_bytes = scratch_bytes(&self->base, down, pool_size(threads));
    self->threads = threads;
    self->across = across;
    self->down = down;
    return &self->base;
}

static axis unchanged(int size)
{
    return (axis){.step = 1, .size = size, .filter = NEAREST_FILTER};
}

/* If one row of the result needs more than a band of rows that must be made, they are narrowed
 * before they are held. The arithmetic is the same. */
stage *resize_stage(chain *owner, stage *input, axis across, axis down)
{
    if (!input)
        return NULL;
    const srcnn_image *wide = &input->picture;
    bool needs_many = min_int(axis_tap_count(down), wide->height) > stage_band_height(input);
    if (wide->pixels || !needs_many || across.size >= wide->width)
        return add(owner, input, across, down);
    stage *narrow = add(owner, input, across, unchanged(wide->height));
    return add(owner, narrow, unchanged(across.size), down);
}
