#include "io/changes.h"
#include "io/codecs/libjxl.h"
#include "io/metadata/exif.h"

#include <stdlib.h>

enum { LOSSY_EFFORT = 4, LOSSLESS_EFFORT = 3, LOSSLESS = 100 };

typedef struct writer {
    JxlEncoder *encoder;
    JxlEncoderFrameSettings *settings; /* which the encoder owns */
    pool *threads;
    buffer frame;
    double behind;
} writer;

static bool succeeded(const writer *self, JxlEncoderStatus status, srcnn_error *error)
{
    return status == JXL_ENC_SUCCESS ||
           FAIL(error, SRCNN_ERROR_SYSTEM, "libjxl failed with code %d",
                (int)libjxl.JxlEncoderGetError(self->encoder));
}

static bool write_header(const writer *self, const encoding *job, srcnn_error *error)
{
    const srcnn_image *shape = &job->shape;
    JxlBasicInfo info;
    libjxl.JxlEncoderInitBasicInfo(&info);
    info.xsize = (uint32_t)shape->width;
    info.ysize = (uint32_t)shape->height;
    info.bits_per_sample = 8 * (uint32_t)sample_bytes(shape->sample);
    info.num_color_channels = (uint32_t)colour_channels(shape);
    info.num_extra_channels = has_alpha(shape);
    info.alpha_bits = has_alpha(shape) ? info.bits_per_sample : 0;
    info.uses_original_profile = job->quality == LOSSLESS;
    info.have_animation = job->frames->kind == ANIMATION;
    info.animation = (JxlAnimationHeader){.tps_numerator = FINE_TICKS_A_SECOND,
                                          .tps_denominator = 1,
                                          .num_loops = (uint32_t)job->frames->plays};
    return succeeded(self, libjxl.JxlEncoderSetBasicInfo(self->encoder, &info), error);
}

static bool write_colours(const writer *self, const encoding *job, srcnn_error *error)
{
    const metadata *meta = job->meta;
    if (meta->colours_from == COLOURS_BY_PROFILE)
        return !libjxl.JxlEncoderSetICCProfile(self->encoder, meta->icc.data, meta->icc.size) ||
               FAIL_DATA(error, "libjxl refuses the colour profile; use --strip, or write PNG");
    const colour_space *space =
        meta->colours_from == COLOURS_BY_TAGS ? &meta->space : &(colour_space){0};
    JxlColorEncoding colours = libjxl_from_space(space, colour_channels(&job->shape));
    return succeeded(self, libjxl.JxlEncoderSetColorEncoding(self->encoder, &colours), error);
}

static bool add_box(const writer *self, const char *type, const buffer *block, srcnn_error *error)
{
    return succeeded(
        self, libjxl.JxlEncoderAddBox(self->encoder, type, block->data, block->size, false), error);
}

static bool write_metadata(const writer *self, const metadata *meta, srcnn_error *error)
{
    buffer exif = {0}, boxed = {0};
    bool sound = exif_with_resolution(meta, &exif, error) &&
                 (exif.size + meta->xmp.size == 0 ||
                  succeeded(self, libjxl.JxlEncoderUseBoxes(self->encoder), error));
    if (sound && exif.size > 0)
        sound = buffer_append_zeros(&boxed, EXIF_BOX_PREFIX, error) &&
                buffer_append(&boxed, exif.data, exif.size, error) &&
                add_box(self, "Exif", &boxed, error);
    buffer_free(&exif);
    buffer_free(&boxed);
    return sound && (meta->xmp.size == 0 || add_box(self, "xml ", &meta->xmp, error));
}

/* A distance of 1 is meant to be just unnoticeable, and cjxl has it at a quality of 90. */
static bool set_quality(const writer *self, const encoding *job, srcnn_error *error)
{
    JxlEncoderFrameSettings *settings = self->settings;
    float distance = 0.1f + 0.09f * (float)(LOSSLESS - job->quality);
    libjxl.JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT,
                                            job->quality == LOSSLESS ? LOSSLESS_EFFORT
                                                                     : LOSSY_EFFORT);
    libjxl.JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_KEEP_INVISIBLE,
                                            job->quality == LOSSLESS || job->meta->alpha_is_data);
    if (job->quality == LOSSLESS)
        return succeeded(self, libjxl.JxlEncoderSetFrameLossless(settings, JXL_TRUE), error);
    return succeeded(self, libjxl.JxlEncoderSetFrameDistance(settings, distance), error);
}

bool libjxl_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !load_libjxl(error))
        return false;
    self->threads = pool_create(job->threads, error);
    self->encoder = libjxl.JxlEncoderCreate(NULL);
    if (!self->threads || !(self->encoder || FAIL_MEMORY(error)))
        return false;
    libjxl.JxlEncoderSetParallelRunner(self->encoder, libjxl_run, self->threads);
    self->settings = libjxl.JxlEncoderFrameSettingsCreate(self->encoder, NULL);
    return write_header(self, job, error) && write_colours(self, job, error) &&
           write_metadata(self, job->meta, error) && set_quality(self, job, error);
}

static bool drain(const writer *self, FILE *file, srcnn_error *error)
{
    JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT;
    while (status == JXL_ENC_NEED_MORE_OUTPUT) {
        uint8_t piece[1 << 16], *next = piece;
        size_t room = sizeof piece;
        status = libjxl.JxlEncoderProcessOutput(self->encoder, &next, &room);
        if (!write_exactly(file, piece, sizeof piece - room, error))
            return false;
    }
    return succeeded(self, status, error);
}

bool libjxl_write(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    srcnn_image frame = job->shape;
    JxlPixelFormat layout = libjxl_layout(&frame);
    JxlFrameHeader header;
    libjxl.JxlEncoderInitFrameHeader(&header);
    if (job->frames->kind == ANIMATION)
        header.duration = delay_in_fine_ticks(job->delay, &self->behind);
    if (!encoding_gather(job, &frame, &self->frame, error) ||
        !succeeded(self, libjxl.JxlEncoderSetFrameHeader(self->settings, &header), error) ||
        !succeeded(self,
                   libjxl.JxlEncoderAddImageFrame(self->settings, &layout, frame.pixels,
                                                  image_bytes(&frame)),
                   error))
        return false;
    if (job->frames_written + 1 == job->frames->count)
        libjxl.JxlEncoderCloseInput(self->encoder);
    return drain(self, job->file, error);
}

void libjxl_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    if (self->encoder)
        libjxl.JxlEncoderDestroy(self->encoder);
    pool_destroy(self->threads);
    buffer_free(&self->frame);
    free(self);
}
