#include "base/numbers.h"
#include "io/codecs/tiff_file.h"
#include "io/files/os.h"
#include "io/metadata/exif.h"
#include "io/metadata/ifd.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

enum { STRIP_BYTES = 1 << 19 };

/* Leaves room in 32-bit offsets for metadata, and for noise that deflate cannot shrink. */
static const size_t MOST_CLASSIC_BYTES = 4100000000;

static void describe_pixels(TIFF *tiff, const srcnn_image *shape, int strip_height)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)sample_bytes(shape->sample));
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 shape->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (has_alpha(shape))
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_height);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
    TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

static void describe_metadata(TIFF *tiff, const metadata *meta)
{
    if (meta->dpi.x > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, meta->dpi.x);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, meta->dpi.y);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, meta->dpi.per_inch ? TIFF_INCH : TIFF_NO_UNIT);
    }
    if (meta->icc.size > 0)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)meta->icc.size, meta->icc.data);
    if (meta->xmp.size > 0)
        TIFFSetField(tiff, TIFFTAG_XMLPACKET, (uint32_t)meta->xmp.size, meta->xmp.data);
}

/* EXIF is itself a TIFF file. Laid over the start of ours, all its offsets hold as they are. */
static bool write_exif(encoding *job, const tiff_session *to, const ifd *first, srcnn_error *error)
{
    for (const int *tag = exif_text_tags; *tag; tag++) {
        ifd_field text = ifd_find(first, *tag);
        if (text.type == IFD_ASCII && memchr(text.bytes, 0, text.size))
            TIFFSetField(to->tiff, (uint32_t)*tag, text.bytes);
    }
    ifd details = ifd_child(first, EXIF_DETAILS), gps = ifd_child(first, EXIF_GPS);
    if (!details.at && !gps.at)
        return true;
    if (TIFFIsBigTIFF(to->tiff)) {
        note_loss(job->lost, "EXIF's details are lost in a TIFF of over 4 GB");
        return true;
    }
    if (details.at)
        TIFFSetField(to->tiff, TIFFTAG_EXIFIFD, (uint64_t)details.at);
    if (gps.at)
        TIFFSetField(to->tiff, TIFFTAG_GPSIFD, (uint64_t)gps.at);
    const buffer *exif = first->block;
    return write_exactly(to->file, exif->data + IFD_HEADER_SIZE, exif->size - IFD_HEADER_SIZE,
                         error);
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
                (TIFFWriteEncodedStrip(to->tiff, (uint32_t)(y / strip_height), strip.pixels,
                                       (tmsize_t)image_bytes(&strip)) >= 0 ||
                 tiff_fail(to, error));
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

static bool write_seeking(encoding *job, FILE *file, srcnn_error *error)
{
    buffer exif = job->meta->exif;
    ifd first = ifd_first(&exif);
    char mode[] = {'w', first.order == BIG_END ? 'b' : 'l',
                   image_bytes(&job->shape) > MOST_CLASSIC_BYTES ? '8' : '\0', '\0'};
    int strip_height = clamp_int((int)(STRIP_BYTES / row_bytes(&job->shape)), 1, job->shape.height);
    tiff_session to;
    bool written = tiff_open(&to, file, mode, error);
    if (written) {
        describe_pixels(to.tiff, &job->shape, strip_height);
        describe_metadata(to.tiff, job->meta);
        written =
            write_exif(job, &to, &first, error) && write_strips(job, &to, strip_height, error) &&
            ((TIFFFlush(to.tiff) && !ferror(file) && to.trouble.status != SRCNN_ERROR_MEMORY) ||
             tiff_fail(&to, error));
    }
    tiff_close(&to);
    return written && pad_to(file, row_bytes(&job->shape), error);
}

/* The header points at what comes last, so a pipe gets a copy of a finished file. */
bool libtiff_write(encoding *job, srcnn_error *error)
{
    if (is_seekable(job->file) && !os_appends(job->file))
        return write_seeking(job, job->file, error);
    FILE *spool = scratch_open(error);
    if (!spool)
        return false;
    bool written = write_seeking(job, spool, error) && scratch_copy(spool, job->file, error);
    fclose(spool);
    return written;
}
