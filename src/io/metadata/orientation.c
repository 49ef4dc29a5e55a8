#include "io/metadata/orientation.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 32, LARGEST_PIXEL = 16 };

/* Up to here, a second copy is affordable, and is many times faster than moving in place. */
static const size_t MOST_COPIED_BYTES = 200000000;

typedef struct turn {
    srcnn_image stored, upright;
    bool sideways, mirrors_x, mirrors_y; /* in the stored picture */
} turn;

/* The index of the stored pixel that belongs at (x, y). */
static inline size_t origin_of(const turn *self, int x, int y)
{
    int from_x = self->sideways ? y : x, from_y = self->sideways ? x : y;
    from_x = self->mirrors_x ? self->stored.width - 1 - from_x : from_x;
    from_y = self->mirrors_y ? self->stored.height - 1 - from_y : from_y;
    return (size_t)from_y * self->stored.width + from_x;
}

static inline void copy_blocks(const turn *self, size_t size)
{
    const uint8_t *from = self->stored.pixels;
    int width = self->upright.width;
    for (int left = 0; left < width; left += BLOCK) {
        for (int y = 0; y < self->upright.height; y++) {
            uint8_t *to = pixel_at(&self->upright, left, y);
            for (int x = left; x < min_int(left + BLOCK, width); x++, to += size)
                memcpy(to, from + origin_of(self, x, y) * size, size);
        }
    }
}

static bool turn_by_copying(turn *self, buffer *storage, srcnn_error *error)
{
    buffer fresh = {0};
    if (!image_place(&self->upright, &fresh, error))
        return false;
    if (pixel_bytes(&self->stored) == 3) /* spelt out, so that photographs' copies are inlined */
        copy_blocks(self, 3);
    else
        copy_blocks(self, pixel_bytes(&self->stored));
    buffer_free(storage);
    *storage = fresh;
    return true;
}

/* Follows each cycle of the permutation, with a bit for every pixel that is done. */
static bool turn_in_place(const turn *self, srcnn_error *error)
{
    size_t width = (size_t)self->upright.width, count = width * self->upright.height;
    size_t size = pixel_bytes(&self->stored);
    uint8_t *pixels = self->stored.pixels, *done = allocate(count / 8 + 1, 1, error);
    for (size_t start = 0; done && start < count; start++) {
        uint8_t first[LARGEST_PIXEL];
        memcpy(first, pixels + start * size, size);
        for (size_t at = start; !(done[at / 8] >> at % 8 & 1);) {
            size_t from = origin_of(self, (int)(at % width), (int)(at / width));
            memcpy(pixels + at * size, from == start ? first : pixels + from * size, size);
            done[at / 8] |= 1 << at % 8;
            at = from;
        }
    }
    bool turned = done != NULL;
    free(done);
    return turned;
}

static bool turn_pixels(turn *self, buffer *storage, srcnn_error *error)
{
    if (image_bytes(&self->stored) <= MOST_COPIED_BYTES)
        return turn_by_copying(self, storage, error);
    return turn_in_place(self, error);
}

bool make_upright(picture *self, srcnn_error *error)
{
    metadata *meta = &self->meta;
    int code = meta->orientation;
    if (code < 2 || self->is_upright)
        return true;
    turn way = {.stored = self->image,
                .upright = self->image,
                .sideways = turns_sideways(code),
                .mirrors_x = mirrors_x(code),
                .mirrors_y = mirrors_y(code)};
    if (way.sideways) {
        way.upright.width = way.stored.height;
        way.upright.height = way.stored.width;
        way.upright.stride = row_bytes(&way.upright);
        meta->dpi =
            (resolution){.x = meta->dpi.y, .y = meta->dpi.x, .per_inch = meta->dpi.per_inch};
    }
    if (!turn_pixels(&way, &self->storage, error))
        return false;
    self->image = way.upright;
    return true;
}
