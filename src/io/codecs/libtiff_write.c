#include "base/numbers.h"
#include "io/codecs/libtiff.h"
#include "io/files/os.h"
#include "io/levels.h"
#include "io/metadata/ifd.h"

#include <stdlib.h>

typedef struct writer {
    tiff_session session;
    FILE *spool; /* unless the job's own file will do */
    size_t longest_row;
} writer;

enum { STRIP_BYTES = 1 << 19 };

/* Leaves room in 32-bit offsets for metadata, and for noise that deflate cannot shrink. */
static const size_t MOST_CLASSIC_BYTES = 4100000000;

static int bits_of(const encoding *job)
{
    int held = 8 * (int)sample_bytes(job->shape.sample), own = job->meta->levels.bits;
    return job->shape.sample == SRCNN_F32 && own > 0 ? own : held;
}

static void describe_samples(TIFF *tiff, const encoding *job)
{
    const level_coding *levels = &job->meta->levels;
    bool is_wide = job->shape.sample == SRCNN_F32;
    libtiff.TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits_of(job));
    libtiff.TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    libtiff.TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
    if (is_wide && levels->bits == 0) /* few programs know the predictor for these */
        libtiff.TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    else
        libtiff.TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    if (is_wide && levels->is_signed)
        libtiff.TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT);
}

static void describe_pixels(TIFF *tiff, const srcnn_image *shape, int strip_height)
{
    libtiff.TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape->width);
    libtiff.TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape->height);
    libtiff.TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape->channels);
    libtiff.TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                         shape->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (has_alpha(shape))
        libtiff.TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
    libtiff.TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    libtiff.TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    libtiff.TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_height);
}

static bool write_strip(const encoding *job, const tiff_session *to, const srcnn_image *strip,
                        int number, srcnn_error *error)
{
    if (strip->sample == SRCNN_F32)
        restore_levels(strip, &job->meta->levels);
    size_t size = image_bytes(strip) / sample_bytes(strip->sample) * (bits_of(job) / 8);
    return libtiff.TIFFWriteEncodedStrip(to->tiff, (uint32_t)number, strip->pixels,
                                         (tmsize_t)size) >= 0 ||
           tiff_fail(to, error);
}

static bool write_strips(encoding *job, const tiff_session *to, int strip_height,
                         srcnn_error *error)
{
    srcnn_image strip = job->shape;
    buffer storage = {0};
    bool sound = true;
    for (int y = 0; sound && y < job->shape.height; y += strip_height) {
        strip.height = min_int(strip_height, job->shape.height - y);
        sound = encoding_gather(job, &strip, &storage, error) &&
                write_strip(job, to, &strip, y / strip_height, error);
    }
    buffer_free(&storage);
    return sound;
}

/* ImageMagick takes a file that is much smaller than one of its rows for a broken one. */
static bool pad_to(FILE *file, size_t size, srcnn_error *error)
{
    bool sound = fseeko(file, 0, SEEK_END) == 0;
    for (size_t end = (size_t)ftello(file); sound && end < size; end++)
        sound = putc(0, file) != EOF;
    return sound || fail_errno(error, "cannot write");
}

/* The header points at what comes last, and libtiff reads each page back to chain the next to it.
 * A file that may not allow that gets a copy of a finished one. */
bool libtiff_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self)
        return false;
    if (job->frames->count > 1 || !is_seekable(job->file) || os_appends(job->file)) {
        self->spool = scratch_open(error);
        if (!self->spool)
            return false;
    }
    buffer exif = job->meta->exif;
    size_t likely_bytes = size_product(image_bytes(&job->shape), (size_t)job->frames->count);
    char mode[] = {'w', ifd_first(&exif).order == BIG_END ? 'b' : 'l',
                   likely_bytes > MOST_CLASSIC_BYTES ? '8' : '\0', '\0'};
    return tiff_open(&self->session, self->spool ? self->spool : job->file, mode, error);
}

bool libtiff_write(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    tiff_session *to = &self->session;
    size_t row_size = row_bytes(&job->shape);
    int strip_height = clamp_int((int)(STRIP_BYTES / row_size), 1, job->shape.height);
    self->longest_row = row_size > self->longest_row ? row_size : self->longest_row;
    tiff_resume(to);
    describe_pixels(to->tiff, &job->shape, strip_height);
    describe_samples(to->tiff, job);
    if (job->frames->kind == PAGES) {
        libtiff.TIFFSetField(to->tiff, TIFFTAG_SUBFILETYPE, FILETYPE_PAGE);
        libtiff.TIFFSetField(to->tiff, TIFFTAG_PAGENUMBER, (int)job->frames_written,
                             (int)job->frames->count);
    }
    return libtiff_write_tags(job, to, error) && write_strips(job, to, strip_height, error) &&
           ((libtiff.TIFFWriteDirectory(to->tiff) && !ferror(to->file) &&
             to->trouble.status != SRCNN_ERROR_MEMORY) ||
            tiff_fail(to, error));
}

bool libtiff_finish_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    tiff_close(&self->session);
    return pad_to(self->session.file, self->longest_row, error) &&
           (!self->spool || scratch_copy(self->spool, job->file, error));
}

void libtiff_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    tiff_close(&self->session);
    if (self->spool)
        fclose(self->spool);
    free(self);
}
