#include "base/bytes.h"
#include "base/numbers.h"
#include "io/codecs/tga.h"

#include <string.h>

/* What the extension of TGA 2 says of alpha. The first two mean that there is none. */
enum { ALPHA_UNUSED = 1, ALPHA_PLAIN = 3, ALPHA_PREMULTIPLIED = 4 };

typedef struct targa {
    FILE *file;
    uint8_t header[TGA_HEADER_SIZE];
    int kind;
    int stored_size, colour_size; /* the bytes of a pixel, and of the colour that it stands for */
    buffer palette, row;
    int run_left; /* runs may go on in the next row */
    bool run_repeats;
    uint8_t repeated[4];
    srcnn_image image;
} targa;

static int bytes_for(int bits)
{
    return divide_up(bits, 8);
}

static int count_channels(const targa *self)
{
    if (self->kind == TGA_GREY)
        return self->colour_size;
    bool has_bit = self->colour_size == 2 && self->header[TGA_FLAGS] & TGA_ALPHA_BITS;
    return self->colour_size == 4 || has_bit ? 4 : 3;
}

/* A file of true colours may have a palette too, for screens that need one. */
static bool read_label_and_palette(targa *self, metadata *meta, srcnn_error *error)
{
    const uint8_t *header = self->header;
    uint8_t label[256] = {0};
    if (!read_exactly(self->file, label, header[TGA_LABEL_SIZE], error))
        return false;
    if (!is_padding(label, sizeof label))
        note_loss(&meta->unread, "the TGA's label is lost");
    size_t size = (size_t)header[TGA_HAS_PALETTE] * load_le(header + TGA_PALETTE_COUNT, 2) *
                  bytes_for(header[TGA_PALETTE_BITS]);
    void *room = buffer_extend(&self->palette, size, error);
    return room && read_exactly(self->file, room, size, error);
}

static bool read_runs(targa *self, uint8_t *row, srcnn_error *error)
{
    size_t size = (size_t)self->stored_size;
    for (int x = 0, count; x < self->image.width; x += count, self->run_left -= count) {
        if (self->run_left == 0) {
            uint8_t code;
            if (!read_exactly(self->file, &code, 1, error))
                return false;
            self->run_left = (code & 0x7F) + 1;
            self->run_repeats = code & 0x80;
            if (self->run_repeats && !read_exactly(self->file, self->repeated, size, error))
                return false;
        }
        count = min_int(self->run_left, self->image.width - x);
        for (int i = 0; self->run_repeats && i < count; i++)
            memcpy(row + (x + i) * size, self->repeated, size);
        if (!self->run_repeats && !read_exactly(self->file, row + x * size, count * size, error))
            return false;
    }
    return true;
}

static bool read_stored(targa *self, uint8_t *row, size_t size, srcnn_error *error)
{
    if (self->header[TGA_KIND] & TGA_RUN_LENGTH)
        return read_runs(self, row, error);
    return read_exactly(self->file, row, size, error);
}

/* NULL if the palette has no such entry. */
static const uint8_t *colour_of(const targa *self, const uint8_t *stored)
{
    if (self->kind != TGA_INDEXED)
        return stored;
    uint32_t entry =
        load_le(stored, self->stored_size) - load_le(self->header + TGA_PALETTE_START, 2);
    if (entry >= load_le(self->header + TGA_PALETTE_COUNT, 2))
        return NULL;
    return self->palette.data + (size_t)entry * self->colour_size;
}

static void put_colour(const targa *self, const uint8_t *colour, uint8_t *pixel)
{
    int channels = self->image.channels;
    if (self->kind == TGA_GREY) {
        memcpy(pixel, colour, (size_t)channels);
    } else if (self->colour_size == 2) {
        uint32_t word = load_le(colour, 2);
        for (int c = 0; c < channels; c++)
            pixel[c] =
                (uint8_t)(c < 3 ? (word >> (10 - 5 * c) & 31) * 255 / 31 : (word >> 15) * 255);
    } else {
        for (int c = 0; c < channels; c++)
            pixel[c] = colour[c < 3 ? 2 - c : 3];
    }
}

static bool read_row(targa *self, int y, srcnn_error *error)
{
    int width = self->image.width;
    size_t size = (size_t)width * self->stored_size;
    uint8_t *row = buffer_scratch(&self->row, size, error);
    if (!row || !read_stored(self, row, size, error))
        return false;
    bool mirrored = self->header[TGA_FLAGS] & TGA_RIGHT_TO_LEFT;
    for (int x = 0; x < width; x++, row += self->stored_size) {
        const uint8_t *colour = colour_of(self, row);
        if (!colour)
            return FAIL_DATA(error, "the TGA is damaged: a pixel is not in its palette");
        put_colour(self, colour, pixel_at(&self->image, mirrored ? width - 1 - x : x, y));
    }
    return true;
}

static bool read_pixels(targa *self, decoding *job, srcnn_error *error)
{
    if (!decoding_allocate(job, load_le(self->header + TGA_WIDTH, 2),
                           load_le(self->header + TGA_HEIGHT, 2), count_channels(self), SRCNN_U8,
                           error))
        return false;
    self->image = job->result->image;
    bool top_down = self->header[TGA_FLAGS] & TGA_TOP_DOWN;
    for (int i = 0; i < self->image.height; i++)
        if (!read_row(self, top_down ? i : self->image.height - 1 - i, error))
            return false;
    return true;
}

/* Notes what is in it, and returns what it says of alpha. */
static int read_ending(decoding *job)
{
    enum { FOOTER_SIZE = 26, DEVELOPER_AT = 4, SIGNATURE = 8 };
    enum { AUTHOR = 2, TEXT_SIZE = 365, CORRECTION_AT = 482, ALPHA_KIND = 494, EXTENSION_SIZE };
    uint8_t footer[FOOTER_SIZE], extension[EXTENSION_SIZE];
    off_t end = ftello(job->file);
    if (fseeko(job->file, -FOOTER_SIZE, SEEK_END) != 0 ||
        !read_exactly(job->file, footer, sizeof footer, NULL) ||
        memcmp(footer + SIGNATURE, "TRUEVISION-XFILE", 16) != 0) {
        note_trailer(job, end);
        return ALPHA_PLAIN;
    }
    losses *unread = &job->result->meta.unread;
    if (load_le(footer + DEVELOPER_AT, 4))
        note_loss(unread, "the TGA's developer area is lost");
    if (!load_le(footer, 4) || fseeko(job->file, load_le(footer, 4), SEEK_SET) != 0 ||
        !read_exactly(job->file, extension, sizeof extension, NULL))
        return ALPHA_PLAIN;
    if (!is_padding(extension + AUTHOR, TEXT_SIZE))
        note_loss(unread, "the TGA's author and comments are lost");
    if (load_le(extension + CORRECTION_AT, 4))
        note_loss(unread, "the TGA's table for correcting colours is lost");
    return extension[ALPHA_KIND];
}

/* Writers are careless with both places that declare alpha, so the pixels have a say too. */
static bool settle_alpha(const targa *self, const decoding *job, int alpha_kind, srcnn_error *error)
{
    picture *result = job->result;
    const srcnn_image *image = &result->image;
    if (!has_alpha(image))
        return true;
    bool declared = self->header[TGA_FLAGS] & TGA_ALPHA_BITS;
    bool is_one_bit = self->kind != TGA_GREY && self->colour_size == 2;
    if ((alpha_kind <= ALPHA_UNUSED && (is_one_bit || !declared)) ||
        (is_one_bit && alpha_is_all(image, 1)))
        return picture_edit(result, image->channels - 1, NULL, NULL, error);
    if (alpha_kind == ALPHA_PREMULTIPLIED)
        return picture_unpremultiply(result, error);
    return (declared && !is_one_bit) || drop_unused_alpha(job, error);
}

bool read_tga(decoding *job, srcnn_error *error)
{
    targa self = {.file = job->file};
    if (!read_exactly(self.file, self.header, sizeof self.header, error))
        return false;
    self.kind = self.header[TGA_KIND] & ~TGA_RUN_LENGTH;
    self.stored_size = bytes_for(self.header[TGA_BITS]);
    self.colour_size =
        bytes_for(self.header[self.kind == TGA_INDEXED ? TGA_PALETTE_BITS : TGA_BITS]);
    bool decoded = read_label_and_palette(&self, &job->result->meta, error) &&
                   read_pixels(&self, job, error) &&
                   settle_alpha(&self, job, read_ending(job), error);
    buffer_free(&self.palette);
    buffer_free(&self.row);
    return decoded;
}
