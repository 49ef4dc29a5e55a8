#include "base/numbers.h"
#include "io/changes.h"
#include "io/codecs/libavif.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"

#include <stdlib.h>

/* From 7 up, libavif codes an animation as it would a video call, which smears what moves. */
enum { STILL_SPEED = 8, MOVING_SPEED = 6 };

enum { LOSSLESS = 100, BEST_WITH_LESS_CHROMA = 90, MOST_BITS = 12 };

typedef struct writer {
    avifEncoder *encoder;
    avifImage *planes;
    picture frame; /* in colour, which is all that libavif converts from */
    double behind;
} writer;

static bool succeeded(const writer *self, avifResult result, srcnn_error *error)
{
    return result == AVIF_RESULT_OK || FAIL(error, SRCNN_ERROR_SYSTEM, "libavif failed: %s",
                                            libavif_reason(result, &self->encoder->diag));
}

static int depth_for(const encoding *job)
{
    int source = job->meta->depth ? job->meta->depth : 16;
    if (job->shape.sample == SRCNN_U8)
        return 8;
    if (source > MOST_BITS)
        note_loss(job->lost, "%d of %d bits are lost: AVIF has no place for that",
                  source - MOST_BITS, source);
    return source <= 10 ? 10 : MOST_BITS;
}

static avifPixelFormat layout_for(const encoding *job)
{
    if (job->shape.channels < 3)
        return AVIF_PIXEL_FORMAT_YUV400;
    return job->quality > BEST_WITH_LESS_CHROMA ? AVIF_PIXEL_FORMAT_YUV444
                                                : AVIF_PIXEL_FORMAT_YUV420;
}

static void describe_colours(const encoding *job, avifImage *planes)
{
    const metadata *meta = job->meta;
    cicp codes = {.primaries = AVIF_COLOR_PRIMARIES_BT709,
                  .transfer = AVIF_TRANSFER_CHARACTERISTICS_SRGB};
    if (meta->colours_from == COLOURS_BY_PROFILE) {
        libavif.avifImageSetProfileICC(planes, meta->icc.data, meta->icc.size);
        codes = (cicp){.primaries = CICP_UNSPECIFIED, .transfer = CICP_UNSPECIFIED};
    } else if (meta->colours_from == COLOURS_BY_EXIF) {
        codes = (cicp){.primaries = CICP_UNSPECIFIED, .transfer = CICP_UNSPECIFIED};
    } else {
        codes_of_tags(meta, &codes);
    }
    planes->colorPrimaries = codes.primaries;
    planes->transferCharacteristics = codes.transfer;
    planes->yuvRange = AVIF_RANGE_FULL;
    if (job->quality == LOSSLESS && job->shape.channels >= 3)
        planes->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    else if (codes.primaries == AVIF_COLOR_PRIMARIES_BT2020)
        planes->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_BT2020_NCL;
    else
        planes->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_BT601;
}

static bool add_metadata(const metadata *meta, avifImage *planes, srcnn_error *error)
{
    buffer exif = {0};
    bool made = exif_with_resolution(meta, &exif, error);
    libavif.avifImageSetMetadataExif(planes, exif.data, exif.size);
    libavif.avifImageSetMetadataXMP(planes, meta->xmp.data, meta->xmp.size);
    buffer_free(&exif);
    return made;
}

static void set_up(const encoding *job, avifEncoder *encoder)
{
    int quantizer = divide_up((LOSSLESS - job->quality) * AVIF_QUANTIZER_WORST_QUALITY, LOSSLESS);
    encoder->minQuantizer = encoder->maxQuantizer = quantizer;
    encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
    encoder->speed = job->frames->kind == ANIMATION ? MOVING_SPEED : STILL_SPEED;
    encoder->maxThreads = clamp_int(job->threads, 2, 64); /* with one, libaom writes other bytes */
    encoder->timescale = FINE_TICKS_A_SECOND;
#if AVIF_VERSION_MAJOR > 0
    encoder->repetitionCount = job->frames->plays - 1;
#else
    if (job->frames->plays > 0)
        note_loss(job->lost, "the animation will repeat for ever: its count needs libavif 1.0");
#endif
}

bool libavif_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !load_libavif(error))
        return false;
    self->encoder = libavif.avifEncoderCreate();
    self->planes = libavif.avifImageCreate((uint32_t)job->shape.width, (uint32_t)job->shape.height,
                                           (uint32_t)depth_for(job), layout_for(job));
    if (!self->encoder || !self->planes)
        return FAIL_MEMORY(error);
    set_up(job, self->encoder);
    describe_colours(job, self->planes);
    return add_metadata(job->meta, self->planes, error);
}

bool libavif_write(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    picture *frame = &self->frame;
    frame->image = job->shape;
    if (!encoding_gather(job, &frame->image, &frame->storage, error) ||
        !picture_widen(frame, &(srcnn_image){.channels = 3}, error))
        return false;
    avifRGBImage pixels = libavif_pixels(&frame->image, self->planes);
    avifAddImageFlags flags = job->frames->count == 1 ? AVIF_ADD_IMAGE_FLAG_SINGLE : 0;
    return succeeded(self, libavif.avifImageRGBToYUV(self->planes, &pixels), error) &&
           succeeded(self,
                     libavif.avifEncoderAddImage(self->encoder, self->planes,
                                                 delay_in_fine_ticks(job->delay, &self->behind),
                                                 flags),
                     error);
}

bool libavif_finish_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    avifRWData file = AVIF_DATA_EMPTY;
    bool written = succeeded(self, libavif.avifEncoderFinish(self->encoder, &file), error) &&
                   write_exactly(job->file, file.data, file.size, error);
    libavif.avifRWDataFree(&file);
    return written;
}

void libavif_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    if (self->encoder)
        libavif.avifEncoderDestroy(self->encoder);
    if (self->planes)
        libavif.avifImageDestroy(self->planes);
    picture_free(&self->frame);
    free(self);
}
