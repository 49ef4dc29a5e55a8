/* JPEG's pixels through libjpeg-turbo. */
#include "base/bytes.h"
#include "io/colour.h"
#include "io/formats/jpeg.h"

#include <jpeglib.h>

#include <jerror.h>
#include <math.h>
#include <setjmp.h>

/* Each scan is a pass over the whole picture, and real files have about ten. */
enum { MAX_SCANS = 100 };

typedef struct session {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    FILE *file;
    losses *lost;
    srcnn_error *error;
} session;

static void give_up(j_common_ptr codec_state)
{
    session *self = (session *)codec_state->err;
    char message[JMSG_LENGTH_MAX];
    self->manager.format_message(codec_state, message);
    switch (self->manager.msg_code) {
    case JERR_FILE_WRITE:
        fail_errno(self->error, "cannot write");
        break;
    case JERR_OUT_OF_MEMORY:
        FAIL_MEMORY(self->error);
        break;
    case JWRN_JPEG_EOF:
        fail_reading(self->file, self->error);
        break;
    default:
        FAIL_DATA(self->error, "the JPEG is damaged: %s", message);
    }
    longjmp(self->escape, 1);
}

/* Whether the `count` bytes that libjpeg has just passed over are plain padding. */
static bool skipped_padding(const session *self, j_decompress_ptr decoder, int count)
{
    off_t resume = ftello(self->file);
    bool plain =
        fseeko(self->file, resume - (off_t)decoder->src->bytes_in_buffer - count, SEEK_SET) == 0;
    for (int i = 0; plain && i < count; i++) {
        int byte = getc(self->file);
        plain = byte == 0 || byte == 0xFF;
    }
    return fseeko(self->file, resume, SEEK_SET) == 0 && plain;
}

/* libjpeg only warns of damage, and fills in grey. A few of its warnings are about harmless quirks.
 */
static void hear_warning(j_common_ptr codec_state, int level)
{
    enum { FEW_BYTES = 4 };
    session *self = (session *)codec_state->err;
    int code = self->manager.msg_code, count = self->manager.msg_parm.i[0];
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
        code == JWRN_NOT_SEQUENTIAL)
        return;
    j_decompress_ptr decoder = (j_decompress_ptr)codec_state;
    if (code != JWRN_EXTRANEOUS_DATA)
        give_up(codec_state);
    if (decoder->input_scan_number == 0 || skipped_padding(self, decoder, count))
        return;
    if (count > FEW_BYTES)
        give_up(codec_state);
    note_loss(self->lost, "the JPEG has stray bytes after its pixels, and may be damaged");
}

static struct jpeg_error_mgr *listen(session *self)
{
    jpeg_std_error(&self->manager);
    self->manager.error_exit = give_up;
    self->manager.emit_message = hear_warning;
    return &self->manager;
}

static void count_scans(j_common_ptr codec_state)
{
    session *self = (session *)codec_state->err;
    if (((j_decompress_ptr)codec_state)->input_scan_number > MAX_SCANS) {
        error_set(self->error, SRCNN_ERROR_LIMIT, "the JPEG is over the limit of %d scans",
                  MAX_SCANS);
        longjmp(self->escape, 1);
    }
}

static bool decompress(session *self, j_decompress_ptr decoder, const srcnn_image *image)
{
    struct jpeg_progress_mgr progress = {.progress_monitor = count_scans};
    if (setjmp(self->escape))
        return false;
    jpeg_create_decompress(decoder);
    jpeg_stdio_src(decoder, self->file);
    jpeg_read_header(decoder, TRUE);
    if ((int)decoder->image_width != image->width || (int)decoder->image_height != image->height ||
        decoder->num_components != image->channels)
        return FAIL_DATA(self->error, "the JPEG gives two different sizes");
    decoder->progress = &progress;
    jpeg_start_decompress(decoder);
    for (int y = 0; y < image->height; y++)
        jpeg_read_scanlines(decoder, &(JSAMPROW){pixel_at(image, 0, y)}, 1);
    return jpeg_finish_decompress(decoder);
}

bool libjpeg_read(decoding *job, srcnn_error *error)
{
    picture *result = job->result;
    session self = {.file = job->file, .lost = job->lost, .error = error};
    struct jpeg_decompress_struct decoder = {.err = listen(&self)};
    rewind(job->file);
    bool decoded = image_place(&result->image, &result->storage, error) &&
                   decompress(&self, &decoder, &result->image);
    jpeg_destroy_decompress(&decoder);
    if (!decoded || result->image.channels < 4)
        return decoded;
    /* Every program follows Photoshop, which stores inks inverted. */
    for (size_t i = 0, size = image_bytes(&result->image); i < size; i++)
        result->storage.data[i] ^= 0xFF;
    return convert_inks(result, job->lost, error);
}

/* JFIF holds whole numbers, in inches or in centimetres. */
static void set_density(j_compress_ptr encoder, resolution dpi)
{
    if (dpi.x == 0)
        return;
    bool metric = dpi.per_inch && fabs(remainder(dpi.x, 2.54)) + 1e-3 < fabs(remainder(dpi.x, 1));
    double unit = metric ? 2.54 : fmax(1, fmax(dpi.x, dpi.y) / 65535);
    encoder->density_unit = metric ? 2 : dpi.per_inch;
    encoder->X_density = (UINT16)fmax(1, fmin(round(dpi.x / unit), 65535));
    encoder->Y_density = (UINT16)fmax(1, fmin(round(dpi.y / unit), 65535));
}

static bool compress(session *self, j_compress_ptr encoder, encoding *job, const buffer *segments)
{
    if (setjmp(self->escape))
        return false;
    jpeg_create_compress(encoder);
    jpeg_stdio_dest(encoder, job->file);
    encoder->image_width = (JDIMENSION)job->shape.width;
    encoder->image_height = (JDIMENSION)job->shape.height;
    encoder->input_components = job->shape.channels;
    encoder->in_color_space = job->shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, job->quality, TRUE);
    if (job->quality > 90) /* full chroma, by the same rule as stb's */
        encoder->comp_info[0].h_samp_factor = encoder->comp_info[0].v_samp_factor = 1;
    set_density(encoder, job->meta->dpi);
    jpeg_start_compress(encoder, TRUE);
    for (size_t at = 0; at < segments->size; at += 2 + load_be(segments->data + at + 2, 2)) {
        const uint8_t *segment = segments->data + at;
        jpeg_write_marker(encoder, segment[1], segment + 4, load_be(segment + 2, 2) - 2);
    }
    for (int y = 0; y < job->shape.height; y++) {
        JSAMPROW row = encoding_next_row(job, self->error);
        if (!row)
            return false;
        jpeg_write_scanlines(encoder, &row, 1);
    }
    jpeg_finish_compress(encoder);
    return true;
}

bool libjpeg_write(encoding *job, srcnn_error *error)
{
    session self = {.file = job->file, .lost = job->lost, .error = error};
    struct jpeg_compress_struct encoder = {.err = listen(&self)};
    buffer segments = {0};
    bool written =
        jpeg_pack_segments(job, &segments, error) && compress(&self, &encoder, job, &segments);
    jpeg_destroy_compress(&encoder);
    buffer_free(&segments);
    return written;
}
