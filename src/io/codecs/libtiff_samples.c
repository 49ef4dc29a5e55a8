/* What a TIFF's samples mean, and how they become those of a picture. */
#include "base/bytes.h"
#include "base/floats.h"
#include "base/numbers.h"
#include "io/codecs/libtiff_layout.h"
#include "io/colour/colour.h"
#include "io/colour/lab.h"
#include "io/levels.h"

#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t sample_at(const uint8_t *row, size_t index, int bits)
{
    if (bits % 8 == 0) /* libtiff has put these in our byte order */
        return load_uint(row + index * (bits / 8), bits / 8, LITTLE_END);
    uint64_t value = 0;
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

static void put_wide(tiff_layout *self, float *sample, uint64_t value)
{
    double number = (double)value;
    if (self->format == SAMPLEFORMAT_IEEEFP)
        number = float_from(value, self->bits);
    else if (self->format == SAMPLEFORMAT_INT && value >> (self->bits - 1))
        number -= ldexp(1, self->bits);
    *sample = fabs(number) <= FLT_MAX ? (float)number : NAN;
    self->rounded |= *sample != number && !isnan(*sample);
}

static void put_sample(tiff_layout *self, void *pixel, int sample, uint64_t value)
{
    srcnn_sample type = self->image.sample;
    if (type == SRCNN_F32) {
        put_wide(self, (float *)pixel + sample, value);
    } else if (self->palette[0] && sample == 0) {
        /* Some writers fill only the high byte. */
        int shift = self->palette_bits == 16 && type == SRCNN_U8 ? 8 : 0;
        for (int c = 0; c < 3; c++)
            put_level(pixel, type, c, self->palette[c][value] >> shift,
                      (1U << (self->palette_bits - shift)) - 1);
    } else {
        int bits = min_int(self->bits, 16);
        uint32_t level = (uint32_t)(value >> (self->bits - bits)), white = (1U << bits) - 1;
        bool inverted = self->photometric == PHOTOMETRIC_MINISWHITE && sample == 0;
        put_level(pixel, type, self->palette[0] ? 3 : sample, inverted ? white - level : level,
                  white);
    }
}

static bool is_stored_as_held(const tiff_layout *self)
{
    srcnn_sample type = self->image.sample;
    return self->bits == 8 * sample_bytes(type) && self->photometric != PHOTOMETRIC_MINISWHITE &&
           (type != SRCNN_F32 || self->format == SAMPLEFORMAT_IEEEFP);
}

void tiff_unpack_row(tiff_layout *self, const uint8_t *row, int plane, int x, int y, int count)
{
    int step = self->planar ? 1 : self->samples, taken = self->planar ? 1 : self->kept;
    if (step == self->image.channels && taken == step && is_stored_as_held(self)) {
        memcpy(pixel_at(&self->image, x, y), row, count * pixel_bytes(&self->image));
        return;
    }
    for (int i = 0; i < count; i++)
        for (int s = 0; s < taken; s++)
            put_sample(self, pixel_at(&self->image, x + i, y), plane + s,
                       sample_at(row, (size_t)i * step + s, self->bits));
}

static void invert(float *pixel, const void *context)
{
    (void)context;
    pixel[0] = 1 - pixel[0];
}

static bool finish_wide(const tiff_layout *self, decoding *job, srcnn_error *error)
{
    picture *result = job->result;
    bool exact = !self->rounded;
    if (self->format != SAMPLEFORMAT_IEEEFP) {
        result->meta.levels =
            (level_coding){.bits = self->bits, .is_signed = self->format == SAMPLEFORMAT_INT};
        exact = spread_integers(&result->image, &result->meta.levels) && exact;
    } else if (zero_non_numbers(&result->image)) {
        note_loss(job->lost, "samples that are no numbers, or mark missing data, were set to 0");
    }
    if (!exact)
        note_loss(job->lost, "the %d-bit samples were rounded to the 24 bits that srcnn works in",
                  self->bits);
    return self->photometric != PHOTOMETRIC_MINISWHITE ||
           picture_edit(result, result->image.channels, invert, NULL, error);
}

static lab_coding lab_coding_of(const tiff_layout *self)
{
    lab_coding coding = {.is_signed = self->photometric == PHOTOMETRIC_CIELAB,
                         .white = {0.3457, 0.3585}}; /* D50 */
    const float *white = NULL;
    if (libtiff.TIFFGetField(self->tiff, TIFFTAG_WHITEPOINT, &white) && white && white[0] > 0.1 &&
        white[1] > 0.1 && white[0] + white[1] < 0.95) {
        coding.white[0] = white[0];
        coding.white[1] = white[1];
    }
    return coding;
}

bool tiff_finish_samples(const tiff_layout *self, decoding *job, srcnn_error *error)
{
    picture *result = job->result;
    if (result->image.sample == SRCNN_F32 && !finish_wide(self, job, error))
        return false;
    if (result->image.sample == SRCNN_U16 && self->bits > 16)
        note_loss(job->lost, "16 of the inks' 32 bits are lost");
    if (tiff_is_lab(self) && !convert_lab(result, lab_coding_of(self), job->lost, error))
        return false;
    return (!self->premultiplied || picture_unpremultiply(result, error)) &&
           (self->colours < 4 || convert_inks(result, job->lost, error));
}
