#include "io/codecs/boxes.h"
#include "io/codecs/libavif.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    buffer file, converted;
    avifDecoder *decoder;
} reader;

static bool succeeded(const reader *self, avifResult result, srcnn_error *error)
{
    if (result == AVIF_RESULT_OK)
        return true;
    const char *reason = libavif_reason(result, &self->decoder->diag);
    if (strstr(reason, "too large") || strstr(reason, "imageCountLimit"))
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "it is over the limit for AVIF, of 268 Mpx, 32768 pixels a side or %d frames",
                    AVIF_DEFAULT_IMAGE_COUNT_LIMIT);
    return FAIL_DATA(error, "cannot decode this AVIF: %s", reason);
}

bool libavif_open_reading(decoding *job, srcnn_error *error)
{
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !boxes_read(job, &self->file, error) || !load_libavif(error))
        return false;
    avifDecoder *decoder = self->decoder = libavif.avifDecoderCreate();
    if (!decoder)
        return FAIL_MEMORY(error);
    decoder->strictFlags = AVIF_STRICT_DISABLED; /* older encoders' files break those rules */
    decoder->maxThreads = job->threads > 1 ? job->threads : 1;
    if (!succeeded(self, libavif.avifDecoderSetIOMemory(decoder, self->file.data, self->file.size),
                   error) ||
        !succeeded(self, libavif.avifDecoderParse(decoder), error))
        return false;
    const avifImage *header = decoder->image;
    sequence found = {.kind = ANIMATION,
                      .count = decoder->imageCount,
                      .pixels = (double)header->width * header->height * decoder->imageCount,
                      .plays = boxes_count_plays(&self->file)};
    return decoding_check_size(job, header->width, header->height, error) &&
           decoding_announce(job, &found, error);
}

/* The picture is turned to the left, and then mirrored. EXIF's own tag does not count. */
static int orientation_of(const avifImage *header)
{
    enum { UNMIRRORED, TOP_TO_BOTTOM, LEFT_TO_RIGHT };
    static const int codes[4][3] = {{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}};
    uint8_t axis; /* whose name differs between versions */
    memcpy(&axis, &header->imir, sizeof axis);
    int turns = header->transformFlags & AVIF_TRANSFORM_IROT ? header->irot.angle % 4 : 0;
    int mirror = axis ? LEFT_TO_RIGHT : TOP_TO_BOTTOM;
    return codes[turns][header->transformFlags & AVIF_TRANSFORM_IMIR ? mirror : UNMIRRORED];
}

static bool read_metadata(const avifImage *header, metadata *meta, srcnn_error *error)
{
    meta->orientation = orientation_of(header);
    if (header->transformFlags & AVIF_TRANSFORM_PASP)
        meta->dpi = resolution_make(header->pasp.vSpacing, header->pasp.hSpacing, false);
    if (!buffer_append(&meta->icc, header->icc.data, header->icc.size, error))
        return false;
    claim_codes(meta, header->colorPrimaries, header->transferCharacteristics);
    return buffer_append(&meta->xmp, header->xmp.data, header->xmp.size, error) &&
           exif_adopt(meta, header->exif.data, header->exif.size, error);
}

static rect shown_area(const decoding *job, const avifImage *header)
{
    avifCropRect crop;
    if (!(header->transformFlags & AVIF_TRANSFORM_CLAP))
        return (rect){0, 0, (int)header->width, (int)header->height};
    if (libavif.avifCropRectConvertCleanApertureBox(&crop, &header->clap, header->width,
                                                    header->height, AVIF_PIXEL_FORMAT_YUV444,
                                                    &(avifDiagnostics){0}))
        return (rect){(int)crop.x, (int)crop.y, (int)crop.width, (int)crop.height};
    note_loss(job->lost, "the AVIF's cropping is damaged, and was ignored");
    return (rect){0, 0, (int)header->width, (int)header->height};
}

bool libavif_read(decoding *job, srcnn_error *error)
{
    enum { STILL_COPIES = 3, MOVING_COPIES = 12 }; /* AV1 keeps eight frames to refer to */
    reader *self = job->state;
    avifDecoder *decoder = self->decoder;
    const avifImage *planes = decoder->image;
    picture *result = job->result;
    rect area = shown_area(job, planes);
    srcnn_image whole = {.width = (int)planes->width,
                         .height = (int)planes->height,
                         .channels = decoder->alphaPresent ? 4 : 3,
                         .sample = planes->depth > 8 ? SRCNN_U16 : SRCNN_U8};
    int channels = whole.channels - (planes->yuvFormat == AVIF_PIXEL_FORMAT_YUV400 ? 2 : 0);
    result->lossy = planes->matrixCoefficients != AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    result->meta.depth = (int)planes->depth;
    job->scratch_bytes =
        self->file.size +
        image_bytes(&whole) * (job->frames.count > 1 ? MOVING_COPIES : STILL_COPIES);
    if ((job->frames_read == 0 && !read_metadata(planes, &result->meta, error)) ||
        !decoding_allocate(job, area.width, area.height, channels, whole.sample, error) ||
        !succeeded(self, libavif.avifDecoderNextImage(decoder), error) ||
        !image_place(&whole, &self->converted, error))
        return false;
    if ((int)planes->width != whole.width || (int)planes->height != whole.height ||
        (int)planes->depth != result->meta.depth)
        return FAIL_DATA(error, "the AVIF is damaged: its picture is not as its header says");
    avifRGBImage pixels = libavif_pixels(&whole, planes);
    if (!succeeded(self, libavif.avifImageYUVToRGB(planes, &pixels), error))
        return false;
    whole = image_crop(&whole, area);
    picture_fill(result, &whole, white_level(whole.sample));
    result->delay = delay_of(decoder->imageTiming.durationInTimescales, decoder->timescale);
    return true;
}

void libavif_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    if (self->decoder)
        libavif.avifDecoderDestroy(self->decoder);
    buffer_free(&self->file);
    buffer_free(&self->converted);
    free(self);
}
