#include "io/codecs/libtiff_layout.h"

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    libtiff.TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static void read_blocking(tiff_layout *self)
{
    TIFF *tiff = self->tiff;
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &self->width);
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &self->height);
    self->block_width = self->width;
    self->block_height = self->height;
    libtiff.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &self->block_width);
    libtiff.TIFFGetField(tiff,
                         libtiff.TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                         &self->block_height);
}

static void read_channels(tiff_layout *self)
{
    uint16_t extra_count = 0, *extras = NULL;
    libtiff.TIFFGetField(self->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (self->photometric == PHOTOMETRIC_SEPARATED)
        self->colours = 4;
    else if (self->photometric == PHOTOMETRIC_RGB ||
             (tiff_is_lab(self) && self->samples - extra_count > 1))
        self->colours = 3;
    else
        self->colours = 1;
    bool alpha =
        self->samples > self->colours && extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    self->premultiplied = alpha && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    self->kept = self->colours + alpha;
}

/* Old programs wrote 8 bits where 16 belong. Such a palette would be black from end to end. */
static void read_palette(tiff_layout *self)
{
    const uint16_t **palette = self->palette;
    if (!libtiff.TIFFGetField(self->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return;
    self->palette_bits = 8;
    for (int i = 0; i < 1 << self->bits; i++)
        if ((palette[0][i] | palette[1][i] | palette[2][i]) > 255)
            self->palette_bits = 16;
}

static bool is_grey_or_rgb(const tiff_layout *self)
{
    return self->photometric <= PHOTOMETRIC_RGB;
}

static bool is_readable_depth(const tiff_layout *self)
{
    int bits = self->bits;
    if (tiff_is_lab(self))
        return self->format != SAMPLEFORMAT_IEEEFP && (bits == 8 || bits == 16);
    if (self->format == SAMPLEFORMAT_IEEEFP)
        return is_grey_or_rgb(self) && (bits == 16 || bits == 24 || bits == 32 || bits == 64);
    if (self->format == SAMPLEFORMAT_INT)
        return is_grey_or_rgb(self) && (bits == 8 || bits == 16 || bits == 32);
    return (bits >= 1 && bits <= 16) || (bits == 32 && self->photometric != PHOTOMETRIC_PALETTE);
}

static bool has_planes_of_two_sizes(const tiff_layout *self)
{
    uint16_t across = 1, down = 1;
    if (self->planar && self->photometric == PHOTOMETRIC_YCBCR &&
        self->compression != COMPRESSION_OJPEG)
        libtiff.TIFFGetFieldDefaulted(self->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    return across > 1 || down > 1;
}

static bool check_kind(const tiff_layout *self, srcnn_error *error)
{
    if (self->format > SAMPLEFORMAT_VOID)
        return FAIL_DATA(error, "a TIFF of complex numbers is not supported");
    if (!libtiff.TIFFIsCODECConfigured(self->compression))
        return FAIL_DATA(error, "this libtiff lacks compression method %d", self->compression);
    if (has_planes_of_two_sizes(self))
        return FAIL_DATA(error, "a TIFF with subsampled YCbCr in separate planes is not supported: "
                                "libtiff cannot decode it");
    if (self->colours == 4 && short_field(self->tiff, TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
        return FAIL_DATA(error, "a TIFF with inks other than CMYK is not supported");
    const char *form = self->format == SAMPLEFORMAT_IEEEFP ? "floating-point "
                       : self->format == SAMPLEFORMAT_INT  ? "signed "
                                                           : "";
    return (is_readable_depth(self) && self->samples >= self->colours) ||
           FAIL_DATA(error, "this kind of TIFF is not supported with %d %ssamples of %d bits",
                     self->samples, form, self->bits);
}

bool tiff_read_layout(TIFF *tiff, tiff_layout *self, srcnn_error *error)
{
    *self = (tiff_layout){.tiff = tiff,
                          .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                          .format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                          .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                          .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
                          .planar =
                              short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
    self->photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC,
                                    self->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (self->photometric == PHOTOMETRIC_YCBCR && self->compression == COMPRESSION_JPEG &&
        !self->planar) {
        libtiff.TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        self->photometric = PHOTOMETRIC_RGB;
    }
    read_blocking(self);
    read_channels(self);
    if (!check_kind(self, error))
        return false;
    if (self->photometric == PHOTOMETRIC_PALETTE)
        read_palette(self);
    return true;
}

srcnn_sample tiff_sample_type(const tiff_layout *self)
{
    bool is_wide =
        self->format == SAMPLEFORMAT_IEEEFP || self->format == SAMPLEFORMAT_INT || self->bits > 16;
    if (is_wide && is_grey_or_rgb(self))
        return SRCNN_F32;
    return self->bits > 8 ? SRCNN_U16 : SRCNN_U8;
}
