#include "io/animation.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static const patch *patch_at(const animation *self, long number)
{
    return (const patch *)self->patches.data + number;
}

static rect visible_part(const animation *self, rect area)
{
    int x = min_int(area.x, self->shape.width), y = min_int(area.y, self->shape.height);
    return (rect){x, y, min_int(area.width, self->shape.width - x),
                  min_int(area.height, self->shape.height - y)};
}

/* Works out from the patches alone whether the canvas may be clear anywhere. */
static void follow_alpha(animation *self, const patch *next)
{
    rect part = visible_part(self, next->area);
    bool covers = part.width == self->shape.width && part.height == self->shape.height;
    bool is_first = self->found.count == 0;
    bool clear_before = is_first || self->may_be_clear;
    bool clear_when_shown =
        next->has_alpha ? clear_before || !next->blends : clear_before && !covers;
    self->first_has_alpha |= is_first && clear_when_shown;
    self->any_has_alpha |= clear_when_shown;
    if (next->disposal == RESTORE)
        self->may_be_clear = clear_before;
    else
        self->may_be_clear = clear_when_shown || next->disposal == CLEAR;
}

bool animation_add(animation *self, const decoding *job, const patch *next, srcnn_error *error)
{
    rect area = next->area;
    if (area.width > 0 && area.height > 0 &&
        !check_source_size(area.width, area.height, job->max_pixels, error))
        return false;
    follow_alpha(self, next);
    self->found.kind = ANIMATION;
    self->found.pixels +=
        fmax((double)area.width * area.height, (double)self->shape.width * self->shape.height);
    return ++self->found.count > MAX_FRAMES ||
           buffer_append(&self->patches, next, sizeof *next, error);
}

/* Porter and Duff's "over", for colours that are not multiplied by their alpha. */
static void blend_pixel(const srcnn_image *over, const srcnn_image *under, int x, int y)
{
    float top[4], bottom[4];
    int colours = colour_channels(over);
    image_load(over, x, y, 1, top);
    image_load(under, x, y, 1, bottom);
    float top_share = top[colours], bottom_share = bottom[colours] * (1 - top_share);
    float alpha = top_share + bottom_share;
    for (int c = 0; c < colours; c++)
        bottom[c] = (top[c] * top_share + bottom[c] * bottom_share) / alpha;
    bottom[colours] = alpha;
    image_store(under, x, y, 1, bottom);
}

static void blend(const srcnn_image *over, const srcnn_image *under)
{
    for (int y = 0; y < under->height; y++) {
        for (int x = 0; x < under->width; x++) {
            const void *pixel = pixel_at(over, x, y);
            uint32_t alpha = level_at(pixel, over->sample, over->channels - 1);
            if (alpha == white_level(over->sample))
                memcpy(pixel_at(under, x, y), pixel, pixel_bytes(over));
            else if (alpha > 0)
                blend_pixel(over, under, x, y);
        }
    }
}

static void dispose_of(const animation *self, const patch *shown)
{
    srcnn_image part = image_crop(&self->canvas, visible_part(self, shown->area));
    if (shown->disposal == RESTORE)
        image_copy(&self->saved, &part);
    for (int y = 0; shown->disposal == CLEAR && y < part.height; y++)
        memset(pixel_at(&part, 0, y), 0, row_bytes(&part));
}

static bool lay(animation *self, decoding *job, const patch *next, patch_reader *read,
                srcnn_error *error)
{
    srcnn_image part = image_crop(&self->canvas, visible_part(self, next->area)), pixels = part;
    if (next->disposal == RESTORE) {
        self->saved = part;
        if (!image_place(&self->saved, &self->saved_storage, error))
            return false;
        image_copy(&part, &self->saved);
    }
    if (part.width == 0 || part.height == 0)
        return true;
    pixels.width = next->area.width;
    pixels.height = next->area.height;
    if (!image_place(&pixels, &self->patch_storage, error))
        return false;
    memset(pixels.pixels, 0, image_bytes(&pixels));
    if (!read(job, next, &pixels, error))
        return false;
    pixels = image_crop(&pixels, (rect){0, 0, part.width, part.height});
    if (next->blends && job->frames_read > 0)
        blend(&pixels, &part);
    else
        image_copy(&pixels, &part);
    return true;
}

bool animation_read(animation *self, decoding *job, patch_reader *read, srcnn_error *error)
{
    const srcnn_image *shape = &self->shape;
    const patch *next = patch_at(self, job->frames_read);
    bool alpha = job->frames.kind == ANIMATION ? self->any_has_alpha : self->first_has_alpha;
    if (job->frames_read == 0) {
        self->canvas = *shape;
        self->canvas.channels++;
        job->scratch_bytes += 3 * image_bytes(&self->canvas); /* with a patch, and what it hides */
    }
    if (!decoding_allocate(job, shape->width, shape->height, shape->channels + alpha, shape->sample,
                           error))
        return false;
    if (job->frames_read > 0)
        dispose_of(self, next - 1);
    else if (!image_place(&self->canvas, &self->canvas_storage, error))
        return false;
    if (!lay(self, job, next, read, error))
        return false;
    picture_fill(job->result, &self->canvas, white_level(shape->sample));
    job->result->delay = next->delay;
    return true;
}

void animation_free(animation *self)
{
    buffer_free(&self->patches);
    buffer_free(&self->canvas_storage);
    buffer_free(&self->saved_storage);
    buffer_free(&self->patch_storage);
}
