#include "base/bytes.h"
#include "io/codecs/webp_file.h"
#include "io/metadata/exif.h"

#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

static bool fail_damaged(srcnn_error *error)
{
    return FAIL_DATA(error, "the WebP is damaged");
}

enum { RIFF_HEAD = 12, CHUNK_HEAD = 8 };

static bool read_chunk(const uint8_t *chunk, size_t size, metadata *meta, srcnn_error *error)
{
    plain_name type = plain_name_of(chunk, 4);
    const uint8_t *data = chunk + CHUNK_HEAD;
    if (strcmp(type.text, "ICCP") == 0)
        return metadata_adopt(meta, &meta->icc, "the colour profile", data, size, error);
    if (strcmp(type.text, "EXIF") == 0)
        return exif_adopt(meta, data, size, error);
    if (strcmp(type.text, "XMP ") == 0)
        return metadata_adopt(meta, &meta->xmp, "XMP", data, size, error);
    if (strlen(type.text) < 4 || !strstr("VP8 ,VP8L,VP8X,ALPH,ANIM,ANMF", type.text))
        note_loss(&meta->unread, "the WebP's %s chunk is lost", type.text);
    return true;
}

/* libwebp would pass over chunks that it does not know, or that the header does not announce. */
static bool read_metadata(decoding *job, const buffer *file, srcnn_error *error)
{
    size_t end = CHUNK_HEAD + (size_t)load_le(file->data + 4, 4), at = RIFF_HEAD;
    while (at + CHUNK_HEAD <= end && load_le(file->data + at + 4, 4) <= end - at - CHUNK_HEAD) {
        size_t size = load_le(file->data + at + 4, 4);
        if (!read_chunk(file->data + at, size, &job->result->meta, error))
            return false;
        at += CHUNK_HEAD + size + size % 2;
    }
    note_trailer(job, (int64_t)at);
    return true;
}

/* A frame's chunks are its alpha, perhaps, and then its colours. */
static int quality_of(WebPData frame)
{
    for (size_t at = 0; at + CHUNK_HEAD <= frame.size;) {
        size_t size = load_le(frame.bytes + at + 4, 4);
        if (memcmp(frame.bytes + at, "VP8 ", 4) == 0)
            return vp8_jpeg_quality(frame.bytes + at + CHUNK_HEAD, frame.size - at - CHUNK_HEAD);
        at += CHUNK_HEAD + size + size % 2;
    }
    return 0;
}

/* A still picture is a single frame. The first of an animation lies on a clear canvas. */
static bool read_frame(decoding *job, const WebPDemuxer *parts, const WebPIterator *frame,
                       srcnn_error *error)
{
    int64_t width = WebPDemuxGetI(parts, WEBP_FF_CANVAS_WIDTH),
            height = WebPDemuxGetI(parts, WEBP_FF_CANVAS_HEIGHT);
    const WebPData *coded = &frame->fragment;
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(coded->bytes, coded->size, &features) != VP8_STATUS_OK ||
        frame->x_offset + features.width > width || frame->y_offset + features.height > height)
        return fail_damaged(error);
    if (frame->num_frames > 1)
        note_first_only(job, "frames");
    job->result->lossy = features.format == 1;
    job->result->jpeg_quality = job->result->lossy ? quality_of(*coded) : 0;
    bool alpha = frame->has_alpha || features.width < width || features.height < height;
    /* The file is held whole, and so is whatever is coded without loss, at four bytes a pixel. */
    job->scratch_bytes = coded->size;
    if (!job->result->lossy || frame->has_alpha)
        job->scratch_bytes += (size_t)4 * features.width * features.height;
    if (!decoding_allocate(job, width, height, alpha ? 4 : 3, SRCNN_U8, error))
        return false;
    const srcnn_image *image = &job->result->image;
    size_t room = image->stride * (features.height - 1) + features.width * pixel_bytes(image);
    return (alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
               coded->bytes, coded->size, pixel_at(image, frame->x_offset, frame->y_offset), room,
               (int)image->stride) ||
           fail_damaged(error);
}

static bool read_parts(decoding *job, const buffer *file, srcnn_error *error)
{
    if (file->size < 8 || file->size - 8 < load_le(file->data + 4, 4))
        return fail_reading(job->file, error);
    WebPDemuxer *parts = WebPDemux(&(WebPData){file->data, file->size});
    WebPIterator frame = {0};
    bool decoded = (parts && WebPDemuxGetFrame(parts, 1, &frame)) || fail_damaged(error);
    decoded = decoded && read_metadata(job, file, error) && read_frame(job, parts, &frame, error);
    WebPDemuxReleaseIterator(&frame);
    WebPDemuxDelete(parts);
    return decoded;
}

bool libwebp_read(decoding *job, srcnn_error *error)
{
    uint8_t head[HEAD_SIZE] = {0};
    int width, height;
    if (WebPGetInfo(head, fread(head, 1, sizeof head, job->file), &width, &height) &&
        !decoding_check_size(job, width, height, error))
        return false;
    rewind(job->file);
    buffer file = {0};
    bool decoded =
        read_to_end(job->file, UINT32_MAX, &file, error) && read_parts(job, &file, error);
    buffer_free(&file);
    return decoded;
}

static bool gather_pixels(encoding *job, WebPPicture *whole, srcnn_error *error)
{
    const srcnn_image *shape = &job->shape;
    int green = shape->channels < 3 ? 0 : 1, blue = 2 * green;
    whole->use_argb = true;
    whole->width = shape->width;
    whole->height = shape->height;
    if (!WebPPictureAlloc(whole))
        return FAIL_MEMORY(error);
    for (int y = 0; y < shape->height; y++) {
        const uint8_t *from = encoding_next_row(job, error);
        if (!from)
            return false;
        uint32_t *to = whole->argb + (size_t)y * whole->argb_stride;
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

static bool add_chunk(WebPMux *parts, const char *name, const buffer *block)
{
    return block->size == 0 || WebPMuxSetChunk(parts, name, &(WebPData){block->data, block->size},
                                               false) == WEBP_MUX_OK;
}

/* WebP has no field for the resolution, so that goes into the EXIF. */
static bool write_parts(const encoding *job, WebPData coded, srcnn_error *error)
{
    const metadata *meta = job->meta;
    buffer exif = {0};
    WebPData file = {0};
    WebPMux *parts = WebPMuxCreate(&coded, false);
    bool assembled = parts && buffer_append(&exif, meta->exif.data, meta->exif.size, error) &&
                     (meta->dpi.x == 0 || exif_set_resolution(&exif, meta->dpi, error)) &&
                     add_chunk(parts, "ICCP", &meta->icc) && add_chunk(parts, "EXIF", &exif) &&
                     add_chunk(parts, "XMP ", &meta->xmp) &&
                     WebPMuxAssemble(parts, &file) == WEBP_MUX_OK;
    bool written =
        assembled ? write_exactly(job->file, file.bytes, file.size, error) : FAIL_MEMORY(error);
    WebPDataClear(&file);
    WebPMuxDelete(parts);
    buffer_free(&exif);
    return written;
}

bool libwebp_write(encoding *job, srcnn_error *error)
{
    WebPPicture whole;
    if (!WebPPictureInit(&whole))
        return FAIL(error, SRCNN_ERROR_SYSTEM,
                    "libwebp is not the version that srcnn was built for");
    WebPMemoryWriter coded;
    WebPMemoryWriterInit(&coded);
    whole.writer = WebPMemoryWrite;
    whole.custom_ptr = &coded;
    bool written = gather_pixels(job, &whole, error) && compress(job, &whole, error) &&
                   write_parts(job, (WebPData){coded.mem, coded.size}, error);
    WebPPictureFree(&whole);
    WebPMemoryWriterClear(&coded);
    return written;
}
