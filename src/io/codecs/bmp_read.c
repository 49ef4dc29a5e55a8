#include "base/bytes.h"
#include "base/numbers.h"
#include "io/codecs/bmp.h"

#include <stdlib.h>
#include <string.h>

typedef struct bitmap {
    FILE *file;
    uint8_t header[BMP_INFO + BMP_V5];
    uint32_t info_size, compression;
    int64_t width, height;
    bool top_down;
    int bits;
    uint32_t masks[4];       /* red, green, blue, alpha */
    uint8_t palette[256][4]; /* blue first */
    srcnn_image image;
} bitmap;

static bool seek(FILE *file, int64_t position, srcnn_error *error)
{
    return fseeko(file, position, SEEK_SET) == 0 || FAIL_DATA(error, "the file is cut off");
}

static bool read_header(bitmap *self, srcnn_error *error)
{
    uint8_t *header = self->header;
    if (!read_exactly(self->file, header, BMP_WIDTH, error))
        return false;
    self->info_size = load_le(header + BMP_INFO, 4);
    if (!read_exactly(self->file, header + BMP_WIDTH, self->info_size - 4, error))
        return false;
    bool old = self->info_size == BMP_OS2;
    int64_t height =
        old ? (int32_t)load_le(header + 20, 2) : (int32_t)load_le(header + BMP_HEIGHT, 4);
    self->width = (int32_t)load_le(header + BMP_WIDTH, old ? 2 : 4);
    self->height = llabs(height);
    self->top_down = height < 0;
    self->bits = (int)load_le(header + (old ? 24 : BMP_BITS), 2);
    self->compression = load_le(header + BMP_COMPRESSION, 4);

    int bits = self->bits;
    bool indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
    bool maskable = bits == 16 || bits == 32;
    switch (self->compression) {
    case BMP_PLAIN:
        return indexed || maskable || bits == 24 ||
               FAIL_DATA(error, "a BMP of %d bits a pixel is not supported", bits);
    case BMP_RLE8:
    case BMP_RLE4:
        if (bits == (self->compression == BMP_RLE8 ? 8 : 4))
            return true;
        break;
    case BMP_MASKED:
    case BMP_ALPHA_MASKED:
        if (maskable)
            return self->info_size != BMP_V3 ||
                   read_exactly(self->file, header + BMP_MASKS,
                                self->compression == BMP_MASKED ? 12 : 16, error);
        break;
    default:
        break;
    }
    return FAIL_DATA(error, "BMP compression %u at %d bits a pixel is not supported",
                     self->compression, bits);
}

static void choose_masks(bitmap *self)
{
    static const uint32_t plain_16[4] = {0x7C00, 0x03E0, 0x001F},
                          plain[4] = {0xFF0000, 0xFF00, 0xFF};
    memcpy(self->masks, self->bits == 16 ? plain_16 : plain, sizeof self->masks);
    /* Without a mask, the fourth byte of a pixel is padding. */
    for (size_t i = self->compression == BMP_PLAIN ? 3 : 0; i < 4 && self->bits != 24; i++)
        self->masks[i] = load_le(self->header + BMP_MASKS + 4 * i, 4);
}

/* Returns the picture's channels, or 0. */
static int read_palette(bitmap *self, srcnn_error *error)
{
    int entry_size = self->info_size == BMP_OS2 ? 3 : 4;
    int64_t room =
        ((int64_t)load_le(self->header + BMP_PIXELS_AT, 4) - ftello(self->file)) / entry_size;
    int64_t count = load_le(self->header + BMP_COLOURS, 4);
    if (count == 0 || count > 1 << self->bits)
        count = 1 << self->bits;
    bool grey = true;
    for (int i = 0; i < count && i < room; i++) {
        uint8_t *entry = self->palette[i];
        if (!read_exactly(self->file, entry, (size_t)entry_size, error))
            return 0;
        grey = grey && entry[0] == entry[1] && entry[1] == entry[2];
    }
    return grey ? 1 : 3;
}

/* `row` counts as the file does. Pixels outside the picture are padding. */
static void put_index(const bitmap *self, int64_t x, int64_t row, int index)
{
    if (x >= self->width || row >= self->height)
        return;
    uint8_t *pixel =
        pixel_at(&self->image, (int)x, (int)(self->top_down ? row : self->height - 1 - row));
    for (int c = 0; c < self->image.channels; c++)
        pixel[c] = self->palette[index][2 - c];
}

static int index_at(const uint8_t *bytes, int64_t x, int bits)
{
    return bytes[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
}

/* A field of under 8 bits is repeated to fill them, as other decoders do. */
static uint8_t level_under(uint32_t mask, uint32_t value)
{
    if (mask == 0)
        return 0;
    uint32_t level = (value & mask) << __builtin_clz(mask);
    for (int bits = __builtin_popcount(mask); bits < 8; bits *= 2)
        level |= level >> bits;
    return (uint8_t)(level >> 24);
}

static void unpack_row(const bitmap *self, const uint8_t *bytes, int row)
{
    uint8_t *to = pixel_at(&self->image, 0, self->top_down ? row : self->image.height - 1 - row);
    for (int64_t x = 0; x < self->width; x++) {
        if (self->bits <= 8) {
            put_index(self, x, row, index_at(bytes, x, self->bits));
            continue;
        }
        uint32_t value = load_le(bytes + x * self->bits / 8, self->bits / 8);
        for (int c = 0; c < self->image.channels; c++)
            *to++ = level_under(self->masks[c], value);
    }
}

static bool read_rows(const bitmap *self, srcnn_error *error)
{
    size_t size = bmp_row_size(self->width, self->bits);
    uint8_t *bytes = allocate(size, 1, error);
    bool sound = bytes != NULL;
    for (int row = 0; sound && row < self->height; row++)
        if ((sound = read_exactly(self->file, bytes, size, error)))
            unpack_row(self, bytes, row);
    free(bytes);
    return sound;
}

static bool read_runs(const bitmap *self, srcnn_error *error)
{
    enum { END_OF_ROW, END_OF_PICTURE, JUMP };
    for (int64_t i = 0; i < self->width * self->height; i++) /* for what the runs jump over */
        put_index(self, i % self->width, i / self->width, 0);
    for (int64_t x = 0, row = 0; row < self->height;) {
        uint8_t code[2], bytes[256];
        if (!read_exactly(self->file, code, sizeof code, error))
            return false;
        int count = code[0];
        if (count > 0) {
            memset(bytes, code[1], sizeof bytes);
        } else if (code[1] == END_OF_PICTURE) {
            break;
        } else if (code[1] == END_OF_ROW) {
            x = 0;
            row++;
        } else if (code[1] == JUMP) {
            if (!read_exactly(self->file, code, sizeof code, error))
                return false;
            x += code[0];
            row += code[1];
        } else {
            count = code[1];
            if (!read_exactly(self->file, bytes, (size_t)round_up(count * self->bits, 16) / 8,
                              error))
                return false;
        }
        for (int i = 0; i < count; i++)
            put_index(self, x++, row, index_at(bytes, i, self->bits));
    }
    return true;
}

static bool read_pixels(const bitmap *self, srcnn_error *error)
{
    if (self->compression == BMP_RLE8 || self->compression == BMP_RLE4)
        return read_runs(self, error);
    return read_rows(self, error);
}

/* X, Y and Z of red, green and blue, and a gamma for each, in fixed point. Most have zeros. */
static void read_calibration(const uint8_t *header, colour_space *space)
{
    colour_space found = {.chromaticities = {srgb_chromaticities[0], srgb_chromaticities[1]}};
    for (size_t c = 0; c < 3; c++) {
        const uint8_t *xyz = header + BMP_PRIMARIES + 12 * c;
        double x = load_le(xyz, 4), y = load_le(xyz + 4, 4), z = load_le(xyz + 8, 4);
        if (y == 0)
            return;
        found.chromaticities[2 + 2 * c] = x / (x + y + z);
        found.chromaticities[3 + 2 * c] = y / (x + y + z);
    }
    double gamma = load_le(header + BMP_GAMMAS + 4, 4) / 65536.0;
    if (gamma >= 1 && gamma <= 4) {
        found.curve = CURVE_GAMMA;
        found.gamma = 1 / gamma;
    }
    *space = found;
}

static bool read_profile(const bitmap *self, decoding *job, srcnn_error *error)
{
    size_t size = load_le(self->header + BMP_PROFILE_SIZE, 4);
    if (size > MAX_METADATA_BYTES) {
        note_loss(job->lost, "a colour profile of over %d MB is lost",
                  MAX_METADATA_BYTES / 1000000);
        return true;
    }
    void *profile = buffer_extend(&job->result->meta.icc, size, error);
    return profile &&
           seek(self->file, (int64_t)BMP_INFO + load_le(self->header + BMP_PROFILE_AT, 4), error) &&
           read_exactly(self->file, profile, size, error);
}

static bool read_metadata(const bitmap *self, decoding *job, srcnn_error *error)
{
    const uint8_t *header = self->header, *space = header + BMP_COLOUR_SPACE;
    metadata *meta = &job->result->meta;
    int64_t pixels_end = ftello(self->file), stated_end = load_le(header + BMP_FILE_SIZE, 4);
    note_trailer(job, pixels_end > stated_end ? pixels_end : stated_end);
    meta->dpi = resolution_per_metre(load_le(header + BMP_PIXELS_PER_METRE, 4),
                                     load_le(header + BMP_PIXELS_PER_METRE + 4, 4));
    if (load_le(space, 4) == 0 && self->info_size >= BMP_V4)
        read_calibration(header, &meta->claims.tagged);
    else if (memcmp(space, "KNIL", 4) == 0)
        note_loss(job->lost, "the colour profile is in another file, and was ignored");
    return memcmp(space, "DEBM", 4) != 0 || read_profile(self, job, error);
}

bool read_bmp(decoding *job, srcnn_error *error)
{
    bitmap self = {.file = job->file};
    if (!read_header(&self, error))
        return false;
    choose_masks(&self);
    int channels = self.masks[3] ? 4 : 3;
    if (self.bits <= 8)
        channels = read_palette(&self, error);
    if (channels == 0 ||
        !decoding_allocate(job, self.width, self.height, channels, SRCNN_U8, error) ||
        !seek(self.file, load_le(self.header + BMP_PIXELS_AT, 4), error))
        return false;
    self.image = job->result->image;
    return read_pixels(&self, error) && drop_unused_alpha(job, error) &&
           read_metadata(&self, job, error);
}
