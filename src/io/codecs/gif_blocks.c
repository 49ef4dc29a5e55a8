/* Reads what a GIF's blocks say. giflib would stop at a stray byte, and cannot read XMP. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/gif_file.h"

#include <string.h>

enum {
    STRAY = 0,
    EXTENSION = 0x21,
    FRAME = 0x2C,
    TRAILER = 0x3B,
    CONTROL = 0xF9,
    APPLICATION = 0xFF,
    HAS_PALETTE = 0x80
};

#define XMP_NAME "XMP DataXMP"

typedef struct survey {
    decoding *job;
    animation *frames;
    patch next; /* as far as its control block tells */
} survey;

static bool skip_palette(FILE *file, int flags, srcnn_error *error)
{
    uint8_t palette[3 * 256];
    return !(flags & HAS_PALETTE) || read_exactly(file, palette, (size_t)6 << (flags & 7), error);
}

/* Joins a series of blocks in `contents`, up to the limit for metadata. XMP is stored bare, and is
 * only read as blocks by those who pass over it: for that, `with_sizes` keeps every byte. */
static bool read_blocks(FILE *file, bool with_sizes, buffer *contents, srcnn_error *error)
{
    uint8_t size, block[255];
    do {
        if (!read_exactly(file, &size, 1, error) || !read_exactly(file, block, size, error))
            return false;
        if (!contents || contents->size >= MAX_METADATA_BYTES)
            continue;
        if ((with_sizes && !buffer_append(contents, &size, 1, error)) ||
            !buffer_append(contents, block, size, error))
            return false;
    } while (size > 0);
    return true;
}

/* A GIF counts the repeats after the first run. */
static void read_repeats(const buffer *data, sequence *found)
{
    if (data->size < 3 || data->data[0] != 1)
        return;
    int repeats = (int)load_le(data->data + 1, 2);
    found->plays = repeats > 0 ? repeats + 1 : 0;
}

static bool keep_application(survey *self, const char *name, const buffer *data, srcnn_error *error)
{
    metadata *meta = &self->job->result->meta;
    enum { XMP_LADDER = 258 }; /* which leads any count of blocks to the end */
    if (data->size >= MAX_METADATA_BYTES)
        note_loss(&meta->unread, "an extension of over %d MB is lost",
                  MAX_METADATA_BYTES / 1000000);
    else if (strcmp(name, "ICCRGBG1012") == 0)
        return metadata_adopt(meta, &meta->icc, "the colour profile", data->data, data->size,
                              error);
    else if (strcmp(name, XMP_NAME) == 0 && data->size > XMP_LADDER)
        return metadata_adopt(meta, &meta->xmp, "XMP", data->data, data->size - XMP_LADDER, error);
    else if (is_among_words(name, "netscape2.0 animexts1.0"))
        read_repeats(data, &self->frames->found);
    else if (!is_among_words(name, "imagemagick"))
        note_loss(&meta->unread, "the GIF's extension \"%s\" is lost", name);
    return true;
}

static patch read_control(const uint8_t block[4])
{
    static const disposal disposals[8] = {[2] = CLEAR, RESTORE, RESTORE}; /* some write 4 for 3 */
    return (patch){.delay = {(int)load_le(block + 1, 2), 100},
                   .has_alpha = block[0] & 1,
                   .disposal = disposals[block[0] >> 2 & 7],
                   .key = block[3]};
}

static bool read_extension(survey *self, srcnn_error *error)
{
    FILE *file = self->job->file;
    uint8_t label, size, first[255] = {0};
    if (!read_exactly(file, &label, 1, error) || !read_exactly(file, &size, 1, error) ||
        !read_exactly(file, first, size, error))
        return false;
    if (size == 0)
        return true;
    if (label == CONTROL)
        self->next = read_control(first);
    else if (label != APPLICATION && strncmp((char *)first, "Created with ", 13) != 0)
        note_loss(&self->job->result->meta.unread, "the GIF's text is lost");
    plain_name name = plain_name_of(first, size);
    buffer data = {0};
    bool sound = read_blocks(file, strcmp(name.text, XMP_NAME) == 0, &data, error) &&
                 (label != APPLICATION || keep_application(self, name.text, &data, error));
    buffer_free(&data);
    return sound;
}

/* As in browsers, the canvas grows to hold the first frame, and cuts off any later one. */
static bool fit_canvas(const survey *self, rect first, srcnn_error *error)
{
    srcnn_image *canvas = &self->frames->shape;
    canvas->width = max_int(canvas->width, first.x + first.width);
    canvas->height = max_int(canvas->height, first.y + first.height);
    return decoding_check_size(self->job, canvas->width, canvas->height, error);
}

static bool read_frame(survey *self, srcnn_error *error)
{
    FILE *file = self->job->file;
    patch frame = self->next;
    self->next = (patch){0};
    frame.at = ftello(file);
    frame.blends = true;
    uint8_t head[9];
    if (!read_exactly(file, head, sizeof head, error))
        return false;
    frame.area = (rect){(int)load_le(head, 2), (int)load_le(head + 2, 2), (int)load_le(head + 4, 2),
                        (int)load_le(head + 6, 2)};
    return (self->frames->found.count > 0 || fit_canvas(self, frame.area, error)) &&
           animation_add(self->frames, self->job, &frame, error) &&
           skip_palette(file, head[8], error) && read_exactly(file, head, 1, error) &&
           read_blocks(file, false, NULL, error);
}

static bool read_item(survey *self, int kind, srcnn_error *error)
{
    if (kind == EXTENSION)
        return read_extension(self, error);
    if (kind == FRAME)
        return read_frame(self, error);
    return kind == STRAY || FAIL_DATA(error, "the GIF is damaged: it has a block of no known kind");
}

bool gif_read_blocks(decoding *job, animation *frames, srcnn_error *error)
{
    FILE *file = job->file;
    uint8_t head[13];
    if (!read_exactly(file, head, sizeof head, error) || !skip_palette(file, head[10], error))
        return false;
    int width = (int)load_le(head + 6, 2), height = (int)load_le(head + 8, 2);
    frames->shape = (srcnn_image){.width = width, .height = height, .channels = 3};
    frames->found.plays = 1;
    if (width > 0 && height > 0 && !decoding_check_size(job, width, height, error))
        return false;
    if (head[12] > 0) /* a pixel's width, as (15 + this) 64ths of its height */
        job->result->meta.dpi = resolution_make(64, 15 + head[12], false);
    survey self = {.job = job, .frames = frames};
    for (int kind = getc(file); kind != TRAILER && kind != EOF; kind = getc(file)) {
        if (!read_item(&self, kind, error))
            return false;
        if (has_counted_enough(job, &frames->found))
            return true;
    }
    if (frames->found.count == 0 || ferror(file))
        return fail_reading(file, error);
    note_trailer(job, ftello(file));
    return true;
}
