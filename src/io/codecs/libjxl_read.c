/* The file is read twice: for its metadata and the number of its frames, and then for those. */
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/libjxl.h"
#include "io/colour/cms.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
#define ORIGINAL_COLOURS NULL, JXL_COLOR_PROFILE_TARGET_ORIGINAL
#else
#define ORIGINAL_COLOURS JXL_COLOR_PROFILE_TARGET_ORIGINAL
#endif

/* Lossy frames are stored in a space of JPEG XL's own, which libjxl cannot turn into that of a
 * profile. We get them in this one, which holds the colours of any screen, and go on from there. */
static const colour_space WIDE_SPACE = {
    .chromaticities = {0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046}};

typedef struct reader {
    buffer file, wide;
    JxlDecoder *decoder;
    pool *threads;
    JxlBasicInfo info;
    bool has_profile, was_jpeg;
    sequence found;

    plain_name box_type; /* of the one in hand */
    buffer box;
} reader;

static bool fail_damaged(srcnn_error *error)
{
    return FAIL_DATA(error, "the JPEG XL is damaged or cut off");
}

static bool start_pass(reader *self, int events, bool joins_layers, srcnn_error *error)
{
    JxlDecoder *decoder = self->decoder;
    libjxl.JxlDecoderReset(decoder);
    bool refused = libjxl.JxlDecoderSubscribeEvents(decoder, events) ||
                   libjxl.JxlDecoderSetParallelRunner(decoder, libjxl_run, self->threads) ||
                   libjxl.JxlDecoderSetKeepOrientation(decoder, JXL_TRUE) ||
                   libjxl.JxlDecoderSetUnpremultiplyAlpha(decoder, JXL_TRUE) ||
                   libjxl.JxlDecoderSetCoalescing(decoder, joins_layers) ||
                   libjxl.JxlDecoderSetDecompressBoxes(decoder, JXL_TRUE) ||
                   libjxl.JxlDecoderSetInput(decoder, self->file.data, self->file.size);
    libjxl.JxlDecoderCloseInput(decoder);
    return !refused || FAIL(error, SRCNN_ERROR_SYSTEM, "libjxl cannot start");
}

static bool read_header(reader *self, decoding *job, srcnn_error *error)
{
    const JxlBasicInfo *info = &self->info;
    if (libjxl.JxlDecoderGetBasicInfo(self->decoder, &self->info))
        return fail_damaged(error);
    if (!decoding_check_size(job, info->xsize, info->ysize, error))
        return false;
    job->result->meta.orientation = (int)info->orientation;
    self->found.plays = info->animation.num_loops < INT_MAX ? (int)info->animation.num_loops : 0;
    int others = info->alpha_bits > 0 ? -1 : 0;
    for (uint32_t i = 0; i < info->num_extra_channels; i++) {
        JxlExtraChannelInfo channel = {0};
        libjxl.JxlDecoderGetExtraChannelInfo(self->decoder, i, &channel);
        if (channel.type == JXL_CHANNEL_BLACK)
            return FAIL_DATA(error, "JPEG XL in CMYK is not supported; convert it to TIFF");
        others += channel.type != JXL_CHANNEL_SPOT_COLOR; /* which libjxl paints in */
    }
    if (others > 0)
        note_loss(job->lost, "%d channels that are neither colour nor alpha are lost", others);
    if (info->exponent_bits_per_sample > 0 || info->bits_per_sample > 16)
        note_loss(job->lost, "the JPEG XL's samples were read as 16 bits from black to white");
    return true;
}

static bool read_colours(reader *self, metadata *meta, srcnn_error *error)
{
    JxlColorEncoding colours;
    if (!libjxl.JxlDecoderGetColorAsEncodedProfile(self->decoder, ORIGINAL_COLOURS, &colours) &&
        libjxl_to_space(&colours, &meta->claims.tagged)) {
        meta->claims.says_srgb = means_srgb(&meta->claims.tagged);
        return true;
    }
    size_t size = 0;
    if (libjxl.JxlDecoderGetICCProfileSize(self->decoder, ORIGINAL_COLOURS, &size) ||
        size > MAX_METADATA_BYTES)
        return fail_damaged(error);
    self->has_profile = true;
    uint8_t *profile = buffer_extend(&meta->icc, size, error);
    return profile && (!libjxl.JxlDecoderGetColorAsICCProfile(self->decoder, ORIGINAL_COLOURS,
                                                              profile, size) ||
                       fail_damaged(error));
}

/* A frame may be made of many layers, each of a size of its own. */
static bool count_layer(reader *self, const decoding *job, srcnn_error *error)
{
    JxlFrameHeader layer;
    if (libjxl.JxlDecoderGetFrameHeader(self->decoder, &layer))
        return fail_damaged(error);
    double width = fmax(layer.layer_info.xsize, 1), height = fmax(layer.layer_info.ysize, 1);
    bool is_in_first = self->found.count == 0;
    self->found.count += layer.duration > 0 || layer.is_last;
    self->found.pixels += fmax(width * height, (double)self->info.xsize * self->info.ysize);
    return check_source_size((int64_t)width, (int64_t)height, job->max_pixels, error) &&
           (!is_in_first || check_total_size(job, self->found.pixels, "layers", error));
}

static bool widen_box(reader *self, srcnn_error *error)
{
    self->box.size -= libjxl.JxlDecoderReleaseBoxBuffer(self->decoder);
    if (self->box.size >= MAX_METADATA_BYTES)
        return FAIL(error, SRCNN_ERROR_LIMIT, "its metadata is over the limit of %d MB",
                    MAX_METADATA_BYTES / 1000000);
    size_t more = self->box.size + 4096;
    uint8_t *room = buffer_extend(&self->box, more, error);
    return room &&
           (!libjxl.JxlDecoderSetBoxBuffer(self->decoder, room, more) || fail_damaged(error));
}

static bool finish_box(reader *self, metadata *meta, srcnn_error *error)
{
    size_t size = self->box.size - libjxl.JxlDecoderReleaseBoxBuffer(self->decoder);
    self->box.size = 0;
    if (size == 0)
        return true;
    if (strcmp(self->box_type.text, "Exif") == 0)
        return exif_adopt_boxed(meta, self->box.data, size, error);
    return metadata_adopt(meta, &meta->xmp, "XMP", self->box.data, size, error);
}

static bool start_box(reader *self, metadata *meta, srcnn_error *error)
{
    static const char *const structure[] = {"JXL ", "ftyp", "jxlc", "jxlp", "jxll",
                                            "jxli", "jbrd", "free", NULL};
    JxlBoxType type;
    if (libjxl.JxlDecoderGetBoxType(self->decoder, type, JXL_TRUE))
        return fail_damaged(error);
    self->box_type = plain_name_of((const uint8_t *)type, sizeof type);
    const char *name = self->box_type.text;
    self->was_jpeg |= strcmp(name, "jbrd") == 0;
    if (strcmp(name, "Exif") == 0 || strcmp(name, "xml ") == 0)
        return widen_box(self, error);
    if (string_index(name, structure) < 0)
        note_loss(&meta->unread, "the JPEG XL's %s box is lost", name);
    return true;
}

static bool survey(reader *self, decoding *job, srcnn_error *error)
{
    metadata *meta = &job->result->meta;
    bool sound =
        start_pass(self, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_BOX,
                   false, error);
    while (sound) {
        JxlDecoderStatus event = libjxl.JxlDecoderProcessInput(self->decoder);
        if (event == JXL_DEC_SUCCESS)
            return finish_box(self, meta, error) && (self->found.count > 0 || fail_damaged(error));
        if (event == JXL_DEC_BASIC_INFO)
            sound = read_header(self, job, error);
        else if (event == JXL_DEC_COLOR_ENCODING)
            sound = read_colours(self, meta, error);
        else if (event == JXL_DEC_FRAME)
            sound = count_layer(self, job, error);
        else if (event == JXL_DEC_BOX)
            sound = finish_box(self, meta, error) && start_box(self, meta, error);
        else if (event == JXL_DEC_BOX_NEED_MORE_OUTPUT)
            sound = widen_box(self, error);
        else
            sound = fail_damaged(error);
    }
    return false;
}

bool libjxl_open_reading(decoding *job, srcnn_error *error)
{
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !load_libjxl(error) || !read_to_end(job->file, UINT32_MAX, &self->file, error))
        return false;
    self->found.kind = ANIMATION;
    self->threads = pool_create(max_int(job->threads, 1), error);
    self->decoder = libjxl.JxlDecoderCreate(NULL);
    return self->threads && (self->decoder || FAIL_MEMORY(error)) && survey(self, job, error) &&
           decoding_announce(job, &self->found, error) &&
           start_pass(self, JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_FULL_IMAGE, true,
                      error);
}

static bool comes_wide(const reader *self)
{
    return self->has_profile && !self->info.uses_original_profile;
}

static bool decode_frame(reader *self, const srcnn_image *to, rational *delay, srcnn_error *error)
{
    const JxlAnimationHeader *clock = &self->info.animation;
    JxlDecoder *decoder = self->decoder;
    JxlColorEncoding wide = libjxl_from_space(&WIDE_SPACE, colour_channels(to));
    JxlPixelFormat layout = libjxl_layout(to);
    JxlFrameHeader frame = {0};
    for (bool refused = false; !refused;) {
        JxlDecoderStatus event = libjxl.JxlDecoderProcessInput(decoder);
        if (event == JXL_DEC_FULL_IMAGE) {
            *delay =
                delay_of((uint64_t)frame.duration * clock->tps_denominator, clock->tps_numerator);
            return true;
        }
        if (event == JXL_DEC_COLOR_ENCODING)
            refused = comes_wide(self) && libjxl.JxlDecoderSetPreferredColorProfile(decoder, &wide);
        else if (event == JXL_DEC_FRAME)
            refused = libjxl.JxlDecoderGetFrameHeader(decoder, &frame);
        else
            refused =
                event != JXL_DEC_NEED_IMAGE_OUT_BUFFER ||
                libjxl.JxlDecoderSetImageOutBuffer(decoder, &layout, to->pixels, image_bytes(to));
    }
    return fail_damaged(error);
}

static bool decode_through_wide(reader *self, picture *result, srcnn_error *error)
{
    srcnn_image wide = result->image;
    wide.sample = SRCNN_U16;
    metadata *meta = &result->meta;
    cms_result outcome = CMS_ABSENT;
    if (!image_place(&wide, &self->wide, error) ||
        !decode_frame(self, &wide, &result->delay, error))
        return false;
    if (meta->icc.size > 0 &&
        !cms_convert(&wide, colour_channels(&wide), (cms_colours){.space = &WIDE_SPACE},
                     (cms_colours){.icc = &meta->icc}, &outcome, error))
        return false;
    if (outcome == CMS_ABSENT || outcome == CMS_BAD_PROFILE) {
        buffer_free(&meta->icc);
        meta->claims.tagged = WIDE_SPACE;
    }
    image_copy(&wide, &result->image);
    return true;
}

bool libjxl_read(decoding *job, srcnn_error *error)
{
    enum { BYTES_A_SAMPLE = 16 }; /* libjxl works in floats, and keeps layers to refer to */
    reader *self = job->state;
    const JxlBasicInfo *info = &self->info;
    picture *result = job->result;
    size_t stored = info->num_color_channels + info->num_extra_channels;
    result->lossy = !info->uses_original_profile || self->was_jpeg;
    result->meta.depth = min_int((int)info->bits_per_sample, 16);
    job->scratch_bytes = self->file.size + BYTES_A_SAMPLE * stored * info->xsize * info->ysize;
    if (!decoding_allocate(job, info->xsize, info->ysize,
                           (int)info->num_color_channels + (info->alpha_bits > 0),
                           info->bits_per_sample > 8 ? SRCNN_U16 : SRCNN_U8, error))
        return false;
    if (comes_wide(self))
        return decode_through_wide(self, result, error);
    return decode_frame(self, &result->image, &result->delay, error);
}

void libjxl_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    if (self->decoder)
        libjxl.JxlDecoderDestroy(self->decoder);
    pool_destroy(self->threads);
    buffer_free(&self->file);
    buffer_free(&self->wide);
    buffer_free(&self->box);
    free(self);
}
