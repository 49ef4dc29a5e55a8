/* Reads JPEG's pixels through libjpeg-turbo. */
#include "io/codecs/jpeg.h"
#include "io/colour/colour.h"

#include <jpeglib.h>

#include <jerror.h>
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
