#include "base/numbers.h"
#include "io/changes.h"
#include "io/codecs/webp_file.h"
#include "io/metadata/exif.h"

#include <stdlib.h>
#include <webp/decode.h>
#include <webp/encode.h>
#include <webp/mux.h>

typedef struct writer {
    WebPMux *parts;
    changes frames;
    double behind;
} writer;

static bool add_chunk(WebPMux *parts, const char *name, const buffer *block)
{
    return block->size == 0 ||
           WebPMuxSetChunk(parts, name, &(WebPData){block->data, block->size}, true) == WEBP_MUX_OK;
}

static bool describe_animation(WebPMux *parts, const encoding *job)
{
    WebPMuxAnimParams how = {.loop_count = min_int(job->frames->plays, UINT16_MAX)};
    return WebPMuxSetAnimationParams(parts, &how) == WEBP_MUX_OK &&
           WebPMuxSetCanvasSize(parts, job->shape.width, job->shape.height) == WEBP_MUX_OK;
}

bool libwebp_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self)
        return false;
    buffer exif = {0};
    self->parts = WebPMuxNew();
    bool ready = self->parts && exif_with_resolution(job->meta, &exif, error) &&
                 add_chunk(self->parts, "ICCP", &job->meta->icc) &&
                 add_chunk(self->parts, "EXIF", &exif) &&
                 add_chunk(self->parts, "XMP ", &job->meta->xmp) &&
                 (job->frames->kind != ANIMATION || describe_animation(self->parts, job));
    buffer_free(&exif);
    return ready || FAIL_MEMORY(error);
}

static uint32_t *argb_row(const WebPPicture *whole, int y)
{
    return whole->argb + (size_t)y * whole->argb_stride;
}

static bool gather_pixels(encoding *source, WebPPicture *whole, srcnn_error *error)
{
    const srcnn_image *shape = &source->shape;
    int green = shape->channels < 3 ? 0 : 1, blue = 2 * green;
    whole->use_argb = true;
    whole->width = shape->width;
    whole->height = shape->height;
    if (!WebPPictureAlloc(whole))
        return FAIL_MEMORY(error);
    for (int y = 0; y < shape->height; y++) {
        const uint8_t *from = encoding_next_row(source, error);
        if (!from)
            return false;
        uint32_t *to = argb_row(whole, y);
        for (int x = 0; x < shape->width; x++, from += shape->channels) {
            uint32_t alpha = has_alpha(shape) ? from[shape->channels - 1] : 255;
            to[x] = alpha << 24 | (uint32_t)(from[0] << 16 | from[green] << 8 | from[blue]);
        }
    }
    return true;
}

/* Short of memory, libwebp 1.2's lossless encoder can report success for a stream without pixels.
 */
static bool decodes(const WebPMemoryWriter *coded, WebPPicture *scratch)
{
    int stride = scratch->argb_stride * (int)sizeof *scratch->argb;
    return WebPDecodeBGRAInto(coded->mem, coded->size, (uint8_t *)scratch->argb,
                              (size_t)stride * scratch->height, stride);
}

static bool compress(const encoding *job, WebPPicture *whole, srcnn_error *error)
{
    WebPConfig config;
    bool ready = WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, (float)job->quality) &&
                 (job->quality < WEBP_LOSSLESS || WebPConfigLosslessPreset(&config, 3));
    config.exact = config.lossless || job->meta->alpha_is_data;
    config.thread_level = job->threads > 1;
    if (ready && WebPEncode(&config, whole))
        return !config.lossless || decodes(whole->custom_ptr, whole) || FAIL_MEMORY(error);
    if (whole->error_code == VP8_ENC_ERROR_PARTITION0_OVERFLOW ||
        whole->error_code == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result has too much detail for lossy WebP; use -q 100, or write PNG");
    return FAIL(error, SRCNN_ERROR_SYSTEM, "libwebp failed with code %d", (int)whole->error_code);
}

static bool write_still(encoding *job, WebPPicture *whole, srcnn_error *error)
{
    const writer *self = job->state;
    const WebPMemoryWriter *coded = whole->custom_ptr;
    return gather_pixels(job, whole, error) && compress(job, whole, error) &&
           (WebPMuxSetImage(self->parts, &(WebPData){coded->mem, coded->size}, true) ==
                WEBP_MUX_OK ||
            FAIL_MEMORY(error));
}

/* Whether laying the changed pixels over the frame before gives this one. */
static bool can_blend(const changes *frames)
{
    rect area = frames->area;
    int last = frames->now.channels - 1;
    if (!frames->before.pixels)
        return false;
    for (int y = area.y; has_alpha(&frames->now) && y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            if (level_at(pixel_at(&frames->now, x, y), SRCNN_U8, last) < UINT8_MAX &&
                level_at(pixel_at(&frames->before, x, y), SRCNN_U8, last) > 0 &&
                is_changed(frames, x, y))
                return false;
    return true;
}

static void hide_unchanged(const changes *frames, rect area, const WebPPicture *part)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            if (!is_changed(frames, area.x + x, area.y + y))
                argb_row(part, y)[x] &= 0xFFFFFF;
}

static bool write_changes(encoding *job, WebPPicture *part, srcnn_error *error)
{
    enum { MOST_MILLISECONDS = (1 << 24) - 1 };
    writer *self = job->state;
    const changes *frames = &self->frames;
    const WebPMemoryWriter *coded = part->custom_ptr;
    if (!changes_gather(&self->frames, job, error))
        return false;
    /* A frame starts at even coordinates. */
    rect area = rect_around(frames->area, (rect){frames->area.x & ~1, frames->area.y & ~1, 1, 1});
    srcnn_image pixels = image_crop(&frames->now, area);
    if (!gather_pixels(&(encoding){.shape = pixels, .unread = pixels}, part, error))
        return false;
    /* Blending keeps lossy frames from flickering. It would round those that have no loss. */
    bool blends = job->quality < WEBP_LOSSLESS && !job->meta->alpha_is_data && can_blend(frames);
    if (blends)
        hide_unchanged(frames, area, part);
    if (!compress(job, part, error))
        return false;
    WebPMuxFrameInfo frame = {
        .bitstream = {coded->mem, coded->size},
        .x_offset = area.x,
        .y_offset = area.y,
        .duration = (int)delay_in_ticks(job->delay, 1000, MOST_MILLISECONDS, &self->behind),
        .id = WEBP_CHUNK_ANMF,
        .dispose_method = WEBP_MUX_DISPOSE_NONE,
        .blend_method = blends ? WEBP_MUX_BLEND : WEBP_MUX_NO_BLEND};
    return WebPMuxPushFrame(self->parts, &frame, true) == WEBP_MUX_OK || FAIL_MEMORY(error);
}

bool libwebp_write(encoding *job, srcnn_error *error)
{
    WebPPicture pixels;
    if (!WebPPictureInit(&pixels))
        return FAIL(error, SRCNN_ERROR_SYSTEM,
                    "libwebp is not the version that srcnn was built for");
    WebPMemoryWriter coded;
    WebPMemoryWriterInit(&coded);
    pixels.writer = WebPMemoryWrite;
    pixels.custom_ptr = &coded;
    bool written;
    if (job->frames->kind == ANIMATION)
        written = write_changes(job, &pixels, error);
    else
        written = write_still(job, &pixels, error);
    WebPPictureFree(&pixels);
    WebPMemoryWriterClear(&coded);
    return written;
}

bool libwebp_finish_writing(encoding *job, srcnn_error *error)
{
    const writer *self = job->state;
    WebPData file = {0};
    bool written = (WebPMuxAssemble(self->parts, &file) == WEBP_MUX_OK || FAIL_MEMORY(error)) &&
                   write_exactly(job->file, file.bytes, file.size, error);
    WebPDataClear(&file);
    return written;
}

void libwebp_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    WebPMuxDelete(self->parts);
    changes_free(&self->frames);
    free(self);
}
