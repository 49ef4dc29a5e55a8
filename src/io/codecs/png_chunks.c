/* Reads what a PNG's chunks say about its picture. libpng would reject or mend some profiles. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "io/codecs/png_file.h"
#include "io/metadata/exif.h"

#include <math.h>
#include <string.h>

#ifdef HAVE_ISAL
#include <isa-l/crc.h>

uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size)
{
    return crc32_gzip_refl(so_far, bytes, size);
}
#else
uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size)
{
    uint32_t remainder = ~so_far;
    for (size_t i = 0; i < size; i++) {
        remainder ^= ((const uint8_t *)bytes)[i];
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (0xEDB88320 & -(remainder & 1));
    }
    return ~remainder;
}
#endif

typedef struct reader {
    decoding *job;
    metadata *meta;
    png_shape *shape;
    uint8_t head[8], checksum[4]; /* of the chunk in hand */
    buffer data;
    bool says_srgb;
} reader;

static bool is(const reader *self, const char *type)
{
    return memcmp(self->head + 4, type, 4) == 0;
}

static bool is_sized(const reader *self, const char *type, size_t size)
{
    return is(self, type) && self->data.size == size;
}

/* Pixels, and any chunk too large to be metadata, pass through in pieces and leave `data` empty. */
static bool read_chunk(reader *self, srcnn_error *error)
{
    enum { PIECE = 1 << 16 };
    FILE *file = self->job->file;
    if (!read_exactly(file, self->head, sizeof self->head, error))
        return false;
    size_t left = load_be(self->head, 4);
    bool kept = !is(self, "IDAT") && left <= MAX_METADATA_BYTES;
    uint32_t checksum = png_checksum(0, self->head + 4, 4);
    self->data.size = 0;
    for (size_t size = 0; left > 0; left -= size) {
        size = left < PIECE ? left : PIECE;
        void *piece = buffer_extend(&self->data, size, error);
        if (!piece || !read_exactly(file, piece, size, error))
            return false;
        checksum = png_checksum(checksum, piece, size);
        self->data.size *= kept;
    }
    if (!kept && !is(self, "IDAT"))
        note_loss(self->job->lost, "a chunk of over %d MB is lost", MAX_METADATA_BYTES / 1000000);
    return read_exactly(file, self->checksum, sizeof self->checksum, error) &&
           (load_be(self->checksum, 4) == checksum ||
            FAIL_DATA(error, "the PNG is damaged: a chunk's checksum is wrong"));
}

static bool read_header(reader *self, srcnn_error *error)
{
    if (!read_chunk(self, error))
        return false;
    if (!is_sized(self, "IHDR", PNG_HEADER_SIZE))
        return FAIL_DATA(error, is(self, "CgBI") ? "Apple's variant of PNG is not supported"
                                                 : "the PNG is damaged: it has no header");
    const uint8_t *data = self->data.data;
    *self->shape = (png_shape){load_be(data, 4), load_be(data + 4, 4), data[8],
                               (data[9] & PNG_IS_COLOUR ? 3 : 1) + !!(data[9] & PNG_IS_ALPHA)};
    return check_source_size(self->shape->width, self->shape->height, self->job->max_pixels, error);
}

static bool keep_as_extra(reader *self, const char *name, srcnn_error *error)
{
    metadata *meta = self->meta;
    if (name)
        meta->extras_name = name;
    return buffer_append(&meta->extras, self->head, sizeof self->head, error) &&
           buffer_append(&meta->extras, self->data.data, self->data.size, error) &&
           buffer_append(&meta->extras, self->checksum, sizeof self->checksum, error);
}

static bool read_profile(reader *self, srcnn_error *error)
{
    const buffer *data = &self->data;
    size_t start = strnlen((const char *)data->data, data->size) + 2; /* a name, and a method */
    bool sound = false;
    if (start < data->size &&
        !png_inflate(data->data + start, data->size - start, &self->meta->icc, &sound, error))
        return false;
    if (!sound)
        note_loss(self->job->lost, "the colour profile is damaged, and was ignored");
    return true;
}

static bool read_text(reader *self, srcnn_error *error)
{
    bool taken = false;
    if (!png_read_text((const char *)self->head + 4, &self->data, self->meta, &taken, error))
        return false;
    /* Programs stamp these on every file. */
    const char *key = (const char *)self->data.data;
    bool routine =
        self->data.size > 8 && (strncmp(key, "date:", 5) == 0 || strncmp(key, "Software", 8) == 0);
    bool stale = self->data.size > 5 && strncmp(key, "exif:", 5) == 0;
    return taken || stale || keep_as_extra(self, routine ? NULL : "text is", error);
}

static void read_colour_space(reader *self)
{
    const uint8_t *data = self->data.data;
    gamma_space *space = &self->meta->space;
    if (is_sized(self, "gAMA", 4))
        space->gamma = load_be(data, 4) / 1e5;
    for (size_t i = 0; is_sized(self, "cHRM", 32) && i < 8; i++)
        space->chromaticities[i] = load_be(data + 4 * i, 4) / 1e5;
    self->says_srgb |= is(self, "sRGB");
}

static bool interpret(reader *self, srcnn_error *error)
{
    const uint8_t *data = self->data.data;
    metadata *meta = self->meta;
    if (self->data.size == 0)
        return true;
    read_colour_space(self);
    if (is(self, "tRNS") && self->shape->channels % 2 == 1)
        self->shape->channels++;
    else if (is_sized(self, "pHYs", 9))
        meta->dpi = data[8] ? resolution_per_metre(load_be(data, 4), load_be(data + 4, 4))
                            : resolution_make(load_be(data, 4), load_be(data + 4, 4), false);
    else if (is_sized(self, "acTL", 8) && load_be(data, 4) > 1)
        note_first_only(self->job, "frames");
    else if (is(self, "eXIf"))
        return exif_adopt(meta, data, self->data.size, error);
    else if (is(self, "iCCP") && meta->icc.size == 0)
        return read_profile(self, error);
    else if (is(self, "cICP"))
        return keep_as_extra(self, "cICP colour space is", error);
    else if (is(self, "sRGB") || is(self, "gAMA") || is(self, "cHRM"))
        return keep_as_extra(self, NULL, error);
    else if (is(self, "tEXt") || is(self, "zTXt") || is(self, "iTXt"))
        return read_text(self, error);
    return true;
}

/* Writers mean sRGB by a gamma of 1/2.2 with its primaries, and viewers take it so. */
static bool means_srgb(const gamma_space *space)
{
    bool near = space->gamma == 0 || fabs(space->gamma - 1 / 2.2) < 0.005;
    for (int i = 0; space->chromaticities[0] > 0 && i < COUNT_OF(srgb_chromaticities); i++)
        near = near && fabs(space->chromaticities[i] - srgb_chromaticities[i]) < 0.001;
    return near;
}

bool png_read_chunks(decoding *job, png_shape *shape, srcnn_error *error)
{
    reader self = {.job = job, .meta = &job->result->meta, .shape = shape};
    bool sound =
        read_exactly(job->file, self.head, PNG_MAGIC_SIZE, error) && read_header(&self, error);
    while (sound && !is(&self, "IEND"))
        sound = read_chunk(&self, error) && interpret(&self, error);
    if (self.says_srgb || means_srgb(&self.meta->space))
        self.meta->space = (gamma_space){0};
    buffer_free(&self.data);
    return sound;
}
