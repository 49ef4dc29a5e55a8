#include "image/resample.h"

#include "base/numbers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { ENLARGING_TAPS = 4 };

double keys_cubic(double distance)
{
    double d = fabs(distance);
    if (d <= 1)
        return 1 + d * d * (1.5 * d - 2.5);
    return d < 2 ? -0.5 * (d - 1) * (d - 2) * (d - 2) : 0;
}

double filter_weight(filter_kind kind, double distance)
{
    if (kind == NEAREST_FILTER)
        return fabs(distance) <= 0.5;
    if (kind == LINEAR_FILTER)
        return fmax(0, 1 - fabs(distance));
    return keys_cubic(distance);
}

static double widening(axis along)
{
    return along.step > 1 ? along.step : 1;
}

static double centre_of(axis along, int position)
{
    double middle = clamp_int(position, 0, along.size - 1) + 0.5;
    return along.origin + middle * along.step - 0.5 - along.skipped;
}

/* The pixels under the kernel, as if the source had no edges. */
static span kernel_span(axis along, int position)
{
    const double slack = 1e-8; /* a centre on the line between two pixels always takes the later */
    if (along.filter == NEAREST_FILTER)
        return (span){(int)floor(centre_of(along, position) + 0.5 + slack), 1};
    double reach = (along.filter == CUBIC_FILTER ? 2 : 1) * widening(along);
    return (span){(int)floor(centre_of(along, position) - reach) + 1, (int)ceil(2 * reach)};
}

int axis_tap_count(axis along)
{
    return kernel_span(along, 0).count;
}

static span moved_inside(span range, int size)
{
    int count = min_int(range.count, size);
    return (span){clamp_int(range.first, 0, size - count), count};
}

span axis_source_span(axis along, span target, int source_size)
{
    span first = moved_inside(kernel_span(along, target.first), source_size);
    span last = moved_inside(kernel_span(along, target.first + target.count - 1), source_size);
    return (span){first.first, last.first + last.count - first.first};
}

static bool taps_fill(taps *self, axis along, span target, int source_size, srcnn_error *error)
{
    self->count = moved_inside(kernel_span(along, 0), source_size).count;
    assert(!along.folds || self->count == source_size);
    size_t size = size_product((size_t)target.count, sizeof(int) + self->count * sizeof(float));
    self->firsts = buffer_scratch(&self->storage, size, error);
    if (!self->firsts)
        return false;
    memset(self->firsts, 0, size);
    self->weights = (float *)(self->firsts + target.count);

    for (int i = 0; i < target.count; i++) {
        span kernel = kernel_span(along, target.first + i);
        double centre = centre_of(along, target.first + i), total = 0;
        int first = self->firsts[i] = moved_inside(kernel, source_size).first;
        float *weights = self->weights + (size_t)i * self->count;
        for (int at = kernel.first; at < kernel.first + kernel.count; at++) {
            double weight = kernel.count == 1
                                ? 1
                                : filter_weight(along.filter, (at - centre) / widening(along));
            int inside = along.folds ? modulo(at, source_size) : clamp_int(at, 0, source_size - 1);
            weights[inside - first] += (float)weight;
            total += weight;
        }
        for (int tap = 0; tap < self->count; tap++)
            weights[tap] /= (float)total;
    }
    return true;
}

static inline void stretch(const taps *across, int count, int channels, int width,
                           const float *restrict from, float *restrict to)
{
    for (int x = 0; x < width; x++) {
        const float *weights = across->weights + (size_t)x * count;
        const float *pixels = from + (size_t)(across->firsts[x] - across->firsts[0]) * channels;
        for (int channel = 0; channel < channels; channel++) {
            float sum = 0;
            for (int tap = 0; tap < count; tap++)
                sum += weights[tap] * pixels[tap * channels + channel];
            *to++ = sum;
        }
    }
}

/* Spells out the common cases, so that the compiler unrolls them. */
static void stretch_row(const taps *across, int channels, int width, const float *from, float *to)
{
    if (across->count == ENLARGING_TAPS && channels == 1)
        stretch(across, ENLARGING_TAPS, 1, width, from, to);
    else if (across->count == ENLARGING_TAPS && channels == 3)
        stretch(across, ENLARGING_TAPS, 3, width, from, to);
    else
        stretch(across, across->count, channels, width, from, to);
}

bool resampler_start(resampler *self, const srcnn_image *source, resampled what, axis across,
                     axis down, rect area, srcnn_error *error)
{
    span target_columns = {area.x, area.width}, target_rows = {area.y, area.height};
    span columns = axis_source_span(across, target_columns, source->width);
    span rows = axis_source_span(down, target_rows, source->height);
    int channels = what == LUMA_ONLY ? 1 : source->channels;
    self->row_length = (size_t)area.width * channels;
    self->first_source_row = rows.first;

    size_t row_size = (size_t)columns.count * source->channels * sizeof(float);
    size_t stretched_size = size_product(self->row_length * sizeof(float), (size_t)rows.count);
    float *row = buffer_scratch(&self->source_row, row_size, error);
    self->stretched = buffer_scratch(&self->storage, stretched_size, error);
    if (!row || !self->stretched ||
        !taps_fill(&self->across, across, target_columns, source->width, error) ||
        !taps_fill(&self->down, down, target_rows, source->height, error))
        return false;

    for (int y = 0; y < rows.count; y++) {
        image_load(source, columns.first, rows.first + y, columns.count, row);
        if (channels != source->channels)
            for (int x = 0; x < columns.count; x++)
                row[x] = luma_of(row + (size_t)x * source->channels, source->channels);
        float *stretched = self->stretched + y * self->row_length;
        stretch_row(&self->across, channels, area.width, row, stretched);
    }
    return true;
}

void resampler_row(const resampler *self, int y, float *restrict row)
{
    size_t length = self->row_length;
    const float *weights = self->down.weights + (size_t)y * self->down.count;
    const float *from = self->stretched + (self->down.firsts[y] - self->first_source_row) * length;
    if (self->down.count == ENLARGING_TAPS) { /* the same sums, in one pass */
        for (size_t i = 0; i < length; i++)
            row[i] = weights[0] * from[i] + weights[1] * from[length + i] +
                     weights[2] * from[2 * length + i] + weights[3] * from[3 * length + i];
        return;
    }
    for (size_t i = 0; i < length; i++)
        row[i] = weights[0] * from[i];
    for (int tap = 1; tap < self->down.count; tap++)
        for (size_t i = 0; i < length; i++)
            row[i] += weights[tap] * from[tap * length + i];
}

void resampler_free(resampler *self)
{
    buffer_free(&self->across.storage);
    buffer_free(&self->down.storage);
    buffer_free(&self->storage);
    buffer_free(&self->source_row);
}
