/* A TIFF's samples, out of strips or tiles, interleaved or planar, at any depth. */
#include "io/codecs/libtiff_layout.h"

#include <stdlib.h>

static bool read_block(tiff_layout *self, uint8_t *block, int plane, uint32_t x, uint32_t y)
{
    TIFF *tiff = self->tiff;
    tmsize_t size, row_size;
    if (libtiff.TIFFIsTiled(tiff)) {
        size = libtiff.TIFFReadTile(tiff, block, x, y, 0, (uint16_t)plane);
        row_size = libtiff.TIFFTileRowSize(tiff);
    } else {
        uint32_t strip = libtiff.TIFFComputeStrip(tiff, y, (uint16_t)plane);
        size = libtiff.TIFFReadEncodedStrip(tiff, strip, block, -1);
        row_size = libtiff.TIFFScanlineSize(tiff);
    }
    uint32_t columns = self->width - x < self->block_width ? self->width - x : self->block_width;
    uint32_t rows = self->height - y < self->block_height ? self->height - y : self->block_height;
    if (size < row_size * rows)
        return false;
    for (uint32_t i = 0; i < rows; i++)
        tiff_unpack_row(self, block + i * row_size, plane, (int)x, (int)(y + i), (int)columns);
    return true;
}

static size_t block_bytes(const tiff_layout *self)
{
    if (libtiff.TIFFIsTiled(self->tiff))
        return (size_t)libtiff.TIFFTileSize(self->tiff);
    return (size_t)libtiff.TIFFStripSize(self->tiff);
}

static bool read_blocks(tiff_layout *self, const tiff_session *from, srcnn_error *error)
{
    const size_t leeway = 1 << 26; /* a small picture may have a tile of an ordinary size */
    size_t size = block_bytes(self);
    if (size == 0 || self->block_width == 0 || self->block_height == 0 ||
        size > 8 * image_bytes(&self->image) + leeway)
        return FAIL_DATA(error, "the TIFF is damaged: its strips or tiles have no sensible size");
    uint8_t *block = allocate(size, 1, error);
    if (!block)
        return false;
    bool sound = true;
    for (int plane = 0; plane < (self->planar ? self->kept : 1); plane++)
        for (uint64_t y = 0; sound && y < self->height; y += self->block_height)
            for (uint64_t x = 0; sound && x < self->width; x += self->block_width)
                sound = read_block(self, block, plane, (uint32_t)x, (uint32_t)y) &&
                        from->trouble.status == SRCNN_OK;
    free(block);
    return sound || tiff_fail(from, error);
}

static void unpack_words(srcnn_image *image)
{
    const uint32_t *words = image->pixels;
    uint8_t *to = image->pixels;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        uint32_t word = words[i];
        *to++ = TIFFGetR(word);
        *to++ = TIFFGetG(word);
        *to++ = TIFFGetB(word);
    }
    image->channels = 3;
    image->stride = row_bytes(image);
}

/* YCbCr and its kin, which libtiff converts for us, in 8 bits. */
static bool read_converted(decoding *job, const tiff_layout *self, const tiff_session *from,
                           srcnn_error *error)
{
    char cause[1024];
    if (!libtiff.TIFFRGBAImageOK(self->tiff, cause))
        return FAIL_DATA(error, "this kind of TIFF is not supported: %.300s", cause);
    if (!decoding_allocate(job, self->width, self->height, 4, SRCNN_U8, error))
        return false;
    if (!libtiff.TIFFReadRGBAImageOriented(self->tiff, self->width, self->height,
                                           job->result->image.pixels, job->result->meta.orientation,
                                           true) ||
        from->trouble.status != SRCNN_OK)
        return tiff_fail(from, error);
    if (self->bits > 8)
        note_loss(job->lost, "this kind of TIFF is read in 8 bits only");
    unpack_words(&job->result->image);
    return true;
}

static bool needs_converting(const tiff_layout *self)
{
    return (self->photometric > PHOTOMETRIC_SEPARATED && !tiff_is_lab(self)) ||
           (self->compression == COMPRESSION_OJPEG && self->samples > 1);
}

/* In the old kind of JPEG, a tag points at the tables, and not always rightly. A lone strip that
 * is a whole JPEG file has its own. */
static void trust_whole_strip(const tiff_layout *self, FILE *file)
{
    uint8_t start[2];
    uint64_t offset = libtiff.TIFFGetStrileOffset(self->tiff, 0);
    if (libtiff.TIFFNumberOfStrips(self->tiff) == 1 && offset < INT64_MAX &&
        fseeko(file, (off_t)offset, SEEK_SET) == 0 &&
        read_exactly(file, start, sizeof start, NULL) && start[0] == 0xFF && start[1] == 0xD8)
        libtiff.TIFFSetField(self->tiff, TIFFTAG_JPEGIFOFFSET, (uint64_t)0);
}

bool libtiff_read_pixels(decoding *job, tiff_session *from, srcnn_error *error)
{
    tiff_layout self;
    picture *result = job->result;
    if (!tiff_read_layout(from->tiff, &self, error))
        return false;
    if (self.compression == COMPRESSION_OJPEG)
        trust_whole_strip(&self, job->file);
    job->scratch_bytes = block_bytes(&self);
    from->trouble.status = SRCNN_OK; /* libtiff has got over whatever it disliked in the tags */
    from->mends_lines = self.compression == COMPRESSION_CCITTFAX3;
    result->lossy = self.compression == COMPRESSION_JPEG || self.compression == COMPRESSION_OJPEG;
    if (needs_converting(&self))
        return read_converted(job, &self, from, error);

    if (self.samples > self.kept)
        note_loss(job->lost, "%d channels that are neither colour nor alpha are lost",
                  self.samples - self.kept);
    if (!decoding_allocate(job, self.width, self.height, self.kept + (self.palette[0] ? 2 : 0),
                           tiff_sample_type(&self), error))
        return false;
    self.image = result->image;
    if (!read_blocks(&self, from, error))
        return false;
    if (from->mended_a_line)
        note_loss(job->lost, "the fax has lines that are short or garbled, and were filled in");
    return tiff_finish_samples(&self, job, error);
}
