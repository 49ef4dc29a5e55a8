#include "base/bytes.h"
#include "base/text.h"
#include "io/animation.h"
#include "io/codecs/webp_file.h"
#include "io/metadata/exif.h"

#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>

typedef struct reader {
    buffer file;
    WebPDemuxer *parts;
    animation frames;
} reader;

static bool fail_damaged(srcnn_error *error)
{
    return FAIL_DATA(error, "the WebP is damaged");
}

enum { RIFF_HEAD = 12, CHUNK_HEAD = 8 };

static bool read_chunk(const uint8_t *chunk, size_t size, metadata *meta, srcnn_error *error)
{
    static const char *const structure[] = {"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ANMF", NULL};
    plain_name type = plain_name_of(chunk, 4);
    const uint8_t *data = chunk + CHUNK_HEAD;
    if (strcmp(type.text, "ICCP") == 0)
        return metadata_adopt(meta, &meta->icc, "the colour profile", data, size, error);
    if (strcmp(type.text, "EXIF") == 0)
        return exif_adopt(meta, data, size, error);
    if (strcmp(type.text, "XMP ") == 0)
        return metadata_adopt(meta, &meta->xmp, "XMP", data, size, error);
    if (string_index(type.text, structure) < 0)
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

/* Frames are counted from 1, and their bytes are the file's. */
static bool find_frame(decoding *job, int number, WebPData *coded, WebPBitstreamFeatures *features,
                       srcnn_error *error)
{
    const reader *self = job->state;
    WebPIterator frame;
    if (!WebPDemuxGetFrame(self->parts, number, &frame))
        return fail_damaged(error);
    *coded = frame.fragment;
    bool sound = WebPGetFeatures(coded->bytes, coded->size, features) == VP8_STATUS_OK &&
                 features->width == frame.width && features->height == frame.height;
    features->has_alpha = frame.has_alpha;
    WebPDemuxReleaseIterator(&frame);
    return sound || fail_damaged(error);
}

static bool decode_into(WebPData coded, const srcnn_image *to, srcnn_error *error)
{
    const uint8_t *decoded;
    if (has_alpha(to))
        decoded = WebPDecodeRGBAInto(coded.bytes, coded.size, to->pixels, image_bytes(to),
                                     (int)to->stride);
    else
        decoded = WebPDecodeRGBInto(coded.bytes, coded.size, to->pixels, image_bytes(to),
                                    (int)to->stride);
    return decoded || fail_damaged(error);
}

static bool list_frames(reader *self, const decoding *job, srcnn_error *error)
{
    animation *frames = &self->frames;
    frames->shape = (srcnn_image){.width = (int)WebPDemuxGetI(self->parts, WEBP_FF_CANVAS_WIDTH),
                                  .height = (int)WebPDemuxGetI(self->parts, WEBP_FF_CANVAS_HEIGHT),
                                  .channels = 3};
    frames->found.plays = (int)WebPDemuxGetI(self->parts, WEBP_FF_LOOP_COUNT);
    WebPIterator frame;
    bool sound = WebPDemuxGetFrame(self->parts, 1, &frame) || fail_damaged(error);
    for (bool more = sound; more;) {
        patch next = {.area = {frame.x_offset, frame.y_offset, frame.width, frame.height},
                      .delay = {frame.duration, 1000},
                      .has_alpha = frame.has_alpha,
                      .blends = frame.blend_method == WEBP_MUX_BLEND,
                      .disposal = frame.dispose_method == WEBP_MUX_DISPOSE_NONE ? LEAVE : CLEAR,
                      .at = frame.frame_num};
        sound = animation_add(frames, job, &next, error);
        more = sound && !has_counted_enough(job, &frames->found) && WebPDemuxNextFrame(&frame);
    }
    WebPDemuxReleaseIterator(&frame);
    return sound;
}

bool libwebp_open_reading(decoding *job, srcnn_error *error)
{
    uint8_t head[HEAD_SIZE] = {0};
    int width, height;
    if (WebPGetInfo(head, fread(head, 1, sizeof head, job->file), &width, &height) &&
        !decoding_check_size(job, width, height, error))
        return false;
    rewind(job->file);
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !read_to_end(job->file, UINT32_MAX, &self->file, error))
        return false;
    const buffer *file = &self->file;
    if (file->size < CHUNK_HEAD || file->size - CHUNK_HEAD < load_le(file->data + 4, 4))
        return fail_reading(job->file, error);
    self->parts = WebPDemux(&(WebPData){file->data, file->size});
    return (self->parts || fail_damaged(error)) && list_frames(self, job, error) &&
           decoding_announce(job, &self->frames.found, error) && read_metadata(job, file, error);
}

static bool read_patch(decoding *job, const patch *which, const srcnn_image *pixels,
                       srcnn_error *error)
{
    WebPData coded;
    return find_frame(job, (int)which->at, &coded, &(WebPBitstreamFeatures){0}, error) &&
           decode_into(coded, pixels, error);
}

bool libwebp_read(decoding *job, srcnn_error *error)
{
    enum { LOSSY = 1 };
    reader *self = job->state;
    picture *result = job->result;
    WebPData coded;
    WebPBitstreamFeatures features;
    if (!find_frame(job, (int)job->frames_read + 1, &coded, &features, error))
        return false;
    result->lossy = features.format == LOSSY;
    result->jpeg_quality = result->lossy ? quality_of(coded) : 0;
    /* The file is held whole, and so is whatever is coded without loss, at four bytes a pixel. */
    job->scratch_bytes = self->file.size;
    if (!result->lossy || features.has_alpha)
        job->scratch_bytes += (size_t)4 * features.width * features.height;
    if (WebPDemuxGetI(self->parts, WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG)
        return animation_read(&self->frames, job, read_patch, error);
    bool decoded = decoding_allocate(job, features.width, features.height,
                                     features.has_alpha ? 4 : 3, SRCNN_U8, error) &&
                   decode_into(coded, &result->image, error);
    buffer_free(&self->file); /* a still has no more need of it */
    return decoded;
}

void libwebp_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    WebPDemuxDelete(self->parts);
    animation_free(&self->frames);
    buffer_free(&self->file);
    free(self);
}
