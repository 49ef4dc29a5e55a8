#include "io/picture.h"

#include "base/numbers.h"

#include <assert.h>
#include <math.h>

enum { RUN = 256 };

rational delay_of(uint64_t ticks, uint64_t ticks_a_second)
{
    if (ticks_a_second == 0)
        return (rational){0, 1};
    uint64_t divisor = ticks_a_second; /* the greatest common one, by Euclid's algorithm */
    for (uint64_t rest = ticks % divisor; rest > 0;) {
        uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    if ((ticks | ticks_a_second) / divisor <= INT32_MAX)
        return (rational){(int)(ticks / divisor), (int)(ticks_a_second / divisor)};
    return (rational){(int)fmin(1000.0 * (double)ticks / (double)ticks_a_second, INT32_MAX), 1000};
}

void picture_fill(const picture *self, const srcnn_image *from, uint32_t white)
{
    const srcnn_image *to = &self->image;
    assert(from->width == to->width && from->height == to->height && from->sample == to->sample);
    if (from->channels == to->channels && white == white_level(to->sample)) {
        image_copy(from, to);
        return;
    }
    int colours = colour_channels(to);
    for (int y = 0; y < to->height; y++) {
        for (int x = 0; x < to->width; x++) {
            for (int c = 0; c < to->channels; c++) {
                int channel = c < colours ? c : from->channels - 1;
                put_level(pixel_at(to, x, y), to->sample, c,
                          level_at(pixel_at(from, x, y), to->sample, channel), white);
            }
        }
    }
}

static void edit_row(const srcnn_image *from, const srcnn_image *to, int y, pixel_editor *edit,
                     const void *context)
{
    float before[RUN * MAX_PICTURE_CHANNELS] = {0}, after[RUN * MAX_PICTURE_CHANNELS] = {0};
    for (int x = 0; x < from->width; x += RUN) {
        int count = min_int(RUN, from->width - x);
        image_load(from, x, y, count, before);
        for (int i = 0; i < count; i++) {
            float pixel[MAX_PICTURE_CHANNELS] = {0};
            for (int c = 0; c < from->channels; c++)
                pixel[c] = before[i * from->channels + c];
            if (edit)
                edit(pixel, context);
            for (int c = 0; c < to->channels; c++)
                after[i * to->channels + c] = pixel[c];
        }
        image_store(to, x, y, count, after);
    }
}

bool picture_edit(picture *self, int channels, pixel_editor *edit, const void *context,
                  srcnn_error *error)
{
    assert(channels >= 1 && channels <= MAX_PICTURE_CHANNELS);
    srcnn_image edited = self->image;
    edited.channels = channels;
    edited.stride = row_bytes(&edited);
    buffer larger = {0};
    if (channels > self->image.channels && !image_place(&edited, &larger, error))
        return false;
    for (int y = 0; y < edited.height; y++)
        edit_row(&self->image, &edited, y, edit, context);
    self->image = edited;
    if (larger.data) {
        buffer_free(&self->storage);
        self->storage = larger;
    }
    return true;
}

typedef struct backdrop {
    const float *colour;
    int colours; /* of the picture before it */
} backdrop;

static void flatten_pixel(float *pixel, const void *context)
{
    const backdrop *behind = context;
    float alpha = pixel[behind->colours];
    for (int c = 2; c >= 0; c--)
        pixel[c] = alpha * pixel[c % behind->colours] + (1 - alpha) * behind->colour[c];
}

bool picture_flatten(picture *self, int colours, const float background[3], srcnn_error *error)
{
    assert(has_alpha(&self->image) && (colours == 1 || colours == 3));
    backdrop behind = {background, colour_channels(&self->image)};
    return picture_edit(self, colours, flatten_pixel, &behind, error);
}

static void unpremultiply(float *pixel, const void *context)
{
    int colours = *(const int *)context;
    for (int c = 0; c < colours && pixel[colours] > 0; c++)
        pixel[c] /= pixel[colours];
}

bool picture_unpremultiply(picture *self, srcnn_error *error)
{
    int channels = self->image.channels;
    return picture_edit(self, channels, unpremultiply, &(int){channels - 1}, error);
}

static void widen_pixel(float *pixel, const void *context)
{
    const srcnn_image *from = context;
    float alpha = has_alpha(from) ? pixel[from->channels - 1] : 1;
    if (from->channels < 3)
        pixel[1] = pixel[2] = pixel[0];
    pixel[3] = alpha;
}

static void add_alpha_to_grey(float *pixel, const void *context)
{
    (void)context;
    pixel[1] = 1;
}

bool picture_widen(picture *self, const srcnn_image *other, srcnn_error *error)
{
    srcnn_image own = self->image;
    int channels = max_int(colour_channels(&own), colour_channels(other)) +
                   (has_alpha(&own) || has_alpha(other));
    if (channels == own.channels)
        return true;
    if (channels < 3)
        return picture_edit(self, channels, add_alpha_to_grey, NULL, error);
    return picture_edit(self, channels, widen_pixel, &own, error);
}

void picture_free(picture *self)
{
    buffer_free(&self->storage);
    metadata_free(&self->meta);
    if (self->native)
        self->free_native(self->native);
    *self = (picture){0};
}
