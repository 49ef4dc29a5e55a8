#include "image/image.h"

#include "base/numbers.h"

#include <assert.h>
#include <string.h>

enum { RUN = 256 }; /* pixels converted at a time */

size_t image_bytes(const srcnn_image *image)
{
    return size_product(row_bytes(image), (size_t)image->height);
}

bool image_place(srcnn_image *image, buffer *storage, srcnn_error *error)
{
    image->stride = row_bytes(image);
    image->pixels = buffer_scratch(storage, image_bytes(image), error);
    return image->pixels != NULL;
}

srcnn_image image_crop(const srcnn_image *image, rect area)
{
    assert(area.x >= 0 && area.width >= 0 && area.x + area.width <= image->width);
    assert(area.y >= 0 && area.height >= 0 && area.y + area.height <= image->height);
    srcnn_image part = *image;
    part.pixels = pixel_at(image, area.x, area.y);
    part.width = area.width;
    part.height = area.height;
    return part;
}

srcnn_image image_rows(const srcnn_image *image, int first, int count)
{
    return image_crop(image, (rect){0, first, image->width, count});
}

static void convert_row(const srcnn_image *from, const srcnn_image *to, int y)
{
    float values[RUN * 4] = {0};
    for (int x = 0; x < from->width; x += RUN) {
        int count = min_int(RUN, from->width - x);
        image_load(from, x, y, count, values);
        image_store(to, x, y, count, values);
    }
}

void image_copy(const srcnn_image *from, const srcnn_image *to)
{
    assert(from->width == to->width && from->channels == to->channels &&
           from->height <= to->height);
    for (int y = 0; y < from->height; y++) {
        if (from->sample == to->sample)
            memmove(pixel_at(to, 0, y), pixel_at(from, 0, y), row_bytes(from));
        else
            convert_row(from, to, y);
    }
}

bool alpha_is_all(const srcnn_image *image, float level)
{
    float values[RUN * 4] = {0};
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += RUN) {
            int count = min_int(RUN, image->width - x);
            image_load(image, x, y, count, values);
            for (int i = 1; i <= count; i++)
                if (values[i * image->channels - 1] != level)
                    return false;
        }
    }
    return true;
}

void image_load(const srcnn_image *image, int x, int y, int count, float *restrict values)
{
    const void *samples = pixel_at(image, x, y);
    size_t total = (size_t)count * (size_t)image->channels;
    switch (image->sample) {
    case SRCNN_U8:
        for (size_t i = 0; i < total; i++)
            values[i] = (float)((const uint8_t *)samples)[i] / 255;
        break;
    case SRCNN_U16:
        for (size_t i = 0; i < total; i++)
            values[i] = (float)((const uint16_t *)samples)[i] / 65535;
        break;
    case SRCNN_F32:
        memcpy(values, samples, total * sizeof *values);
        break;
    }
}

/* Written so that it vectorises, and so that NaN gives 0. */
static int nearest_level(float value, float white)
{
    float level = value * white + 0.5f;
    level = level > 0 ? level : 0;
    return (int)(level < white ? level : white);
}

void image_store(const srcnn_image *image, int x, int y, int count, const float *restrict values)
{
    void *samples = pixel_at(image, x, y);
    size_t total = (size_t)count * (size_t)image->channels;
    switch (image->sample) {
    case SRCNN_U8:
        for (size_t i = 0; i < total; i++)
            ((uint8_t *)samples)[i] = (uint8_t)nearest_level(values[i], 255);
        break;
    case SRCNN_U16:
        for (size_t i = 0; i < total; i++)
            ((uint16_t *)samples)[i] = (uint16_t)nearest_level(values[i], 65535);
        break;
    case SRCNN_F32:
        memcpy(samples, values, total * sizeof *values);
        break;
    }
}
