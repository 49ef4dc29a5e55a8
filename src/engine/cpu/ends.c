#include "engine/cpu/ends.h"

#include "base/numbers.h"

#include <string.h>

static bool start_enlarging(resampler *sampler, const srcnn_image *source, resampled what,
                            filter_kind kind, int scale, rect area, srcnn_error *error)
{
    axis across = {.step = 1.0 / scale, .size = source->width * scale, .filter = kind};
    axis down = {.step = 1.0 / scale, .size = source->height * scale, .filter = kind};
    return resampler_start(sampler, source, what, across, down, area, error);
}

/* A luma network's result starts from the bicubic colours, which have a bicubic base in them. */
static bool needs_base(const network *net)
{
    return net->base != NO_BASE && (net->base != BICUBIC_BASE || network_colours(net) == 3);
}

bool ends_start(tile_ends *self, const tile *part, int cell, int margin, srcnn_error *error)
{
    const network *net = part->network;
    const srcnn_image *source = &part->source;
    self->part = part;
    self->cell = cell;
    self->input_area = tile_cells(part, cell, margin);
    size_t row_length = (size_t)3 * max_int(self->input_area.width, part->output.width);
    self->pixels = buffer_scratch(&self->storage, 2 * row_length * sizeof(float), error);
    if (!self->pixels)
        return false;
    self->base_pixels = self->pixels + row_length;

    resampled seen = network_colours(net) == 1 ? LUMA_ONLY : ALL_CHANNELS;
    return start_enlarging(&self->input, source, seen, CUBIC_FILTER, net->scale / cell,
                           self->input_area, error) &&
           (seen == ALL_CHANNELS ||
            start_enlarging(&self->bicubic, source, ALL_CHANNELS, CUBIC_FILTER, net->scale,
                            part->output, error)) &&
           (!needs_base(net) || start_enlarging(&self->base, source, seen, base_filter(net),
                                                net->scale, part->output, error));
}

void ends_take_input(const tile_ends *self, int y, map_row input)
{
    y = min_int(y, self->input_area.height - 1);
    if (network_colours(self->part->network) == 1) {
        resampler_row(&self->input, y, input.samples);
        return;
    }
    resampler_row(&self->input, y, self->pixels);
    size_t channels = (size_t)self->part->source.channels;
    for (size_t c = 0; c < 3; c++)
        for (size_t x = 0; x < (size_t)self->input_area.width; x++)
            input.samples[c * input.pitch + x] = self->pixels[x * channels + c % channels];
}

static inline void change_luma(float *restrict pixels, int channels, int cell, int count,
                               const float *restrict values, bool values_are_luma)
{
    for (int i = 0; i < count; i++, pixels += (size_t)cell * channels) {
        float change = values_are_luma ? values[i] - luma_of(pixels, channels) : values[i];
        for (int c = 0; c < channels; c++)
            pixels[c] += change;
    }
}

/* U and V stay bicubic, so going back from YUV just adds the change in Y to R, G and B. */
static void finish_luma_row(const tile_ends *self, int y, map_row output)
{
    const network *net = self->part->network;
    int cell = self->cell, count = self->part->result.width / cell;
    bool is_luma = net->base != BICUBIC_BASE;
    resampler_row(&self->bicubic, y, self->pixels);
    for (int dx = 0; dx < cell; dx++) {
        float *values = output.samples + output_channel(cell, 0, dx, y % cell) * output.pitch;
        if (needs_base(net))
            for (int i = 0; i < count; i++)
                values[i] += self->base_pixels[i * cell + dx];
        if (self->part->result.channels == 1)
            change_luma(self->pixels + dx, 1, cell, count, values, is_luma);
        else
            change_luma(self->pixels + (size_t)dx * 3, 3, cell, count, values, is_luma);
    }
}

static void finish_colour_row(const tile_ends *self, int y, map_row output)
{
    const srcnn_image *result = &self->part->result;
    size_t cell = (size_t)self->cell, width = (size_t)result->width;
    float *pixels = self->pixels;
    for (int c = 0; c < 3; c++) {
        for (size_t dx = 0; dx < cell; dx++) {
            int channel = output_channel(self->cell, c, (int)dx, y % self->cell);
            const float *values = output.samples + channel * output.pitch;
            for (size_t i = 0; i < width / cell; i++)
                pixels[(i * cell + dx) * 3 + c] = values[i];
        }
    }
    if (result->channels == 1)
        for (size_t x = 0; x < width; x++)
            pixels[x] = luma_of(pixels + 3 * x, 3);
    if (needs_base(self->part->network))
        for (size_t i = 0; i < width * result->channels; i++)
            pixels[i] += self->base_pixels[i];
}

void ends_finish(const tile_ends *self, int y, map_row output)
{
    const tile *part = self->part;
    for (int row = y * self->cell; row < (y + 1) * self->cell; row++) {
        if (needs_base(part->network))
            resampler_row(&self->base, row, self->base_pixels);
        if (network_colours(part->network) == 1)
            finish_luma_row(self, row, output);
        else
            finish_colour_row(self, row, output);
        image_store(&part->result, 0, row, part->result.width, self->pixels);
    }
}

void ends_free(tile_ends *self)
{
    resampler_free(&self->input);
    resampler_free(&self->bicubic);
    resampler_free(&self->base);
    buffer_free(&self->storage);
}
