/* A TIFF's samples, out of strips or tiles, interleaved or planar, at any depth. */
#include "base/numbers.h"
#include "io/codecs/tiff_file.h"
#include "io/colour/colour.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

typedef struct layout {
    TIFF *tiff;
    uint32_t width, height, block_width, block_height; /* a block is a strip or a tile */
    uint16_t bits, samples, photometric, compression;
    bool planar, premultiplied;
    int colours, kept; /* samples of a pixel: those of its colour, and those with alpha too */
    const uint16_t *palette[3];
    srcnn_image image;
} layout;

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static layout read_layout(TIFF *tiff)
{
    layout self = {.tiff = tiff,
                   .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                   .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                   .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
                   .planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
    self.photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC,
                                   self.samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (self.photometric == PHOTOMETRIC_YCBCR && self.compression == COMPRESSION_JPEG &&
        !self.planar) {
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        self.photometric = PHOTOMETRIC_RGB;
    }
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &self.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &self.height);
    self.block_width = self.width;
    self.block_height = self.height;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &self.block_width);
    TIFFGetField(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 &self.block_height);
    if (self.photometric == PHOTOMETRIC_PALETTE)
        TIFFGetField(tiff, TIFFTAG_COLORMAP, &self.palette[0], &self.palette[1], &self.palette[2]);
    self.colours = self.photometric == PHOTOMETRIC_RGB         ? 3
                   : self.photometric == PHOTOMETRIC_SEPARATED ? 4
                                                               : 1;

    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    bool alpha =
        self.samples > self.colours && extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    self.premultiplied = alpha && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    self.kept = self.colours + alpha;
    return self;
}

static uint32_t sample_at(const uint8_t *row, size_t index, int bits)
{
    if (bits == 8)
        return row[index];
    if (bits == 16) /* libtiff has put these in our byte order */
        return ((const uint16_t *)row)[index];
    if (bits == 32)
        return ((const uint32_t *)row)[index] >> 16;
    uint32_t value = 0;
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

static void put_sample(const layout *self, void *pixel, int sample, uint32_t value)
{
    uint32_t white = (1U << min_int(self->bits, 16)) - 1;
    if (self->palette[0] && sample == 0) {
        for (int c = 0; c < 3; c++) /* some writers fill only the high byte */
            put_level(pixel, self->image.sample, c,
                      self->bits > 8 ? self->palette[c][value] : self->palette[c][value] >> 8,
                      self->bits > 8 ? 65535 : 255);
        return;
    }
    bool inverted = self->photometric == PHOTOMETRIC_MINISWHITE && sample == 0;
    put_level(pixel, self->image.sample, self->palette[0] ? 3 : sample,
              inverted ? white - value : value, white);
}

static void unpack_row(const layout *self, const uint8_t *row, int plane, int x, int y, int count)
{
    int step = self->planar ? 1 : self->samples, taken = self->planar ? 1 : self->kept;
    if (step == self->image.channels && taken == step &&
        self->photometric != PHOTOMETRIC_MINISWHITE &&
        self->bits == 8 * sample_bytes(self->image.sample)) {
        memcpy(pixel_at(&self->image, x, y), row, count * pixel_bytes(&self->image));
        return;
    }
    for (int i = 0; i < count; i++)
        for (int s = 0; s < taken; s++)
            put_sample(self, pixel_at(&self->image, x + i, y), plane + s,
                       sample_at(row, (size_t)i * step + s, self->bits));
}

static bool read_block(const layout *self, uint8_t *block, int plane, uint32_t x, uint32_t y)
{
    TIFF *tiff = self->tiff;
    bool tiled = TIFFIsTiled(tiff);
    tmsize_t size =
        tiled ? TIFFReadTile(tiff, block, x, y, 0, (uint16_t)plane)
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), block, -1);
    tmsize_t row_size = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    uint32_t columns = self->width - x < self->block_width ? self->width - x : self->block_width;
    uint32_t rows = self->height - y < self->block_height ? self->height - y : self->block_height;
    if (size < row_size * rows)
        return false;
    for (uint32_t i = 0; i < rows; i++)
        unpack_row(self, block + i * row_size, plane, (int)x, (int)(y + i), (int)columns);
    return true;
}

static bool read_blocks(const layout *self, const tiff_session *from, srcnn_error *error)
{
    const size_t leeway = 1 << 26; /* a small picture may have a tile of an ordinary size */
    size_t size =
        (size_t)(TIFFIsTiled(self->tiff) ? TIFFTileSize(self->tiff) : TIFFStripSize(self->tiff));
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

static void unpremultiply(float *pixel, const void *context)
{
    int colours = *(const int *)context;
    for (int c = 0; c < colours && pixel[colours] > 0; c++)
        pixel[c] /= pixel[colours];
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

/* YCbCr, Lab and their kin, which libtiff converts for us, in 8 bits. */
static bool read_converted(decoding *job, const layout *self, const tiff_session *from,
                           srcnn_error *error)
{
    char cause[1024];
    if (!TIFFRGBAImageOK(self->tiff, cause))
        return FAIL_DATA(error, "this kind of TIFF is not supported: %.300s", cause);
    if (!decoding_allocate(job, self->width, self->height, 4, SRCNN_U8, error))
        return false;
    if (!TIFFReadRGBAImageOriented(self->tiff, self->width, self->height, job->result->image.pixels,
                                   job->result->meta.orientation, true) ||
        from->trouble.status != SRCNN_OK)
        return tiff_fail(from, error);
    if (self->bits > 8)
        note_loss(job->lost, "this kind of TIFF is read in 8 bits only");
    unpack_words(&job->result->image);
    return true;
}

static bool check_samples(const layout *self, srcnn_error *error)
{
    int format = short_field(self->tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)
        return FAIL_DATA(error, "%s TIFF is not supported; convert it to 16 bits",
                         format == SAMPLEFORMAT_IEEEFP ? "floating-point" : "signed or complex");
    if (!TIFFIsCODECConfigured(self->compression))
        return FAIL_DATA(error, "this libtiff lacks compression method %d", self->compression);
    bool depth_known =
        (self->bits >= 1 && self->bits <= 16) || (self->bits == 32 && !self->palette[0]);
    return (depth_known && self->samples >= self->colours) ||
           FAIL_DATA(error, "a TIFF with %d samples of %d bits is not supported", self->samples,
                     self->bits);
}

bool libtiff_read_pixels(decoding *job, tiff_session *from, srcnn_error *error)
{
    layout self = read_layout(from->tiff);
    picture *result = job->result;
    if (!check_samples(&self, error))
        return false;
    from->trouble.status = SRCNN_OK; /* libtiff has got over whatever it disliked in the tags */
    result->lossy = self.compression == COMPRESSION_JPEG || self.compression == COMPRESSION_OJPEG;
    if (self.photometric > PHOTOMETRIC_SEPARATED || self.compression == COMPRESSION_OJPEG)
        return read_converted(job, &self, from, error);

    if (self.samples > self.kept)
        note_loss(job->lost, "%d channels that are neither colour nor alpha are lost",
                  self.samples - self.kept);
    int channels = self.kept + (self.palette[0] ? 2 : 0);
    if (!decoding_allocate(job, self.width, self.height, channels,
                           self.bits > 8 ? SRCNN_U16 : SRCNN_U8, error))
        return false;
    self.image = result->image;
    return read_blocks(&self, from, error) &&
           (!self.premultiplied ||
            picture_edit(result, channels, unpremultiply, &(int){channels - 1}, error)) &&
           (self.colours < 4 || convert_inks(result, job->lost, error));
}
