/* The first frame of a GIF. stb decodes it; we walk the blocks for what stb does not tell. */
#include "base/bytes.h"
#include "base/text.h"
#include "io/codecs/stb.h"

#include <string.h>

enum {
    EXTENSION = 0x21,
    FRAME = 0x2C,
    TRAILER = 0x3B,
    CONTROL = 0xF9,
    APPLICATION = 0xFF,
    HAS_PALETTE = 0x80
};

#define XMP_NAME "XMP DataXMP"

typedef struct survey {
    int width, height, frames;
    rect first;
    bool transparent;
} survey;

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "GIF87a", 6) == 0 || memcmp(head, "GIF89a", 6) == 0;
}

static bool skip_palette(FILE *file, int flags, srcnn_error *error)
{
    uint8_t palette[3 * 256];
    return !(flags & HAS_PALETTE) || read_exactly(file, palette, (size_t)6 << (flags & 7), error);
}

/* Joins a series of blocks in `contents`, up to the limit for metadata. XMP is stored bare, and is
 * only read as blocks by those who pass over it: for that, `with_sizes` keeps every byte. */
static bool read_blocks(FILE *file, bool with_sizes, buffer *contents, srcnn_error *error)
{
    for (uint8_t block[256] = {1}; block[0] > 0;)
        if (!read_exactly(file, block, 1, error) ||
            !read_exactly(file, block + 1, block[0], error) ||
            (contents && contents->size < MAX_METADATA_BYTES &&
             !buffer_append(contents, block + !with_sizes, block[0] + with_sizes, error)))
            return false;
    return true;
}

static bool keep_application(metadata *meta, const char *name, const buffer *data,
                             srcnn_error *error)
{
    enum { XMP_LADDER = 258 }; /* which leads any count of blocks to the end */
    if (data->size >= MAX_METADATA_BYTES)
        note_loss(&meta->unread, "an extension of over %d MB is lost",
                  MAX_METADATA_BYTES / 1000000);
    else if (strcmp(name, "ICCRGBG1012") == 0)
        return metadata_adopt(meta, &meta->icc, "the colour profile", data->data, data->size,
                              error);
    else if (strcmp(name, XMP_NAME) == 0 && data->size > XMP_LADDER)
        return metadata_adopt(meta, &meta->xmp, "XMP", data->data, data->size - XMP_LADDER, error);
    else if (!is_among_words(name, "netscape2.0 animexts1.0 imagemagick"))
        note_loss(&meta->unread, "the GIF's extension \"%s\" is lost", name);
    return true;
}

static bool read_extension(decoding *job, survey *found, srcnn_error *error)
{
    metadata *meta = &job->result->meta;
    uint8_t label, size, first[255] = {0};
    if (!read_exactly(job->file, &label, 1, error) || !read_exactly(job->file, &size, 1, error) ||
        !read_exactly(job->file, first, size, error))
        return false;
    if (size == 0)
        return true;
    if (label == CONTROL && found->frames == 0)
        found->transparent = first[0] & 1;
    else if (label != CONTROL && label != APPLICATION &&
             strncmp((char *)first, "Created with ", 13) != 0)
        note_loss(&meta->unread, "the GIF's text is lost");
    plain_name name = plain_name_of(first, size);
    buffer data = {0};
    bool sound = read_blocks(job->file, strcmp(name.text, XMP_NAME) == 0, &data, error) &&
                 (label != APPLICATION || keep_application(meta, name.text, &data, error));
    buffer_free(&data);
    return sound;
}

static bool read_item(decoding *job, int kind, survey *found, srcnn_error *error)
{
    FILE *file = job->file;
    uint8_t head[9];
    if (kind == EXTENSION)
        return read_extension(job, found, error);
    if (kind != FRAME)
        return FAIL_DATA(error, "the GIF is damaged: it has a block of no known kind");
    if (!read_exactly(file, head, sizeof head, error))
        return false;
    if (found->frames++ == 0)
        found->first = (rect){(int)load_le(head, 2), (int)load_le(head + 2, 2),
                              (int)load_le(head + 4, 2), (int)load_le(head + 6, 2)};
    return skip_palette(file, head[8], error) && read_exactly(file, head, 1, error) &&
           read_blocks(file, false, NULL, error);
}

static bool take_survey(decoding *job, survey *found, srcnn_error *error)
{
    FILE *file = job->file;
    uint8_t head[13];
    if (!read_exactly(file, head, sizeof head, error) || !skip_palette(file, head[10], error))
        return false;
    *found = (survey){.width = (int)load_le(head + 6, 2), .height = (int)load_le(head + 8, 2)};
    if (!decoding_check_size(job, found->width, found->height, error))
        return false;
    if (head[12] > 0) /* a pixel's width, as (15 + this) 64ths of its height */
        job->result->meta.dpi = resolution_make(64, 15 + head[12], false);
    for (int kind = getc(file); kind != TRAILER && kind != EOF && found->frames < 2;
         kind = getc(file))
        if (!read_item(job, kind, found, error))
            return false;
    return found->frames > 0 || fail_reading(file, error);
}

/* stb paints the canvas around a frame in the background colour, with red and blue swapped. */
static void clear_around(const srcnn_image *image, rect frame)
{
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            if (x < frame.x || x >= frame.x + frame.width || y < frame.y ||
                y >= frame.y + frame.height)
                memset(pixel_at(image, x, y), 0, pixel_bytes(image));
}

static bool read_gif(decoding *job, srcnn_error *error)
{
    survey found = {0};
    if (!take_survey(job, &found, error))
        return false;
    if (found.frames > 1)
        note_first_only(job, "frames");
    else
        note_trailer(job, ftello(job->file));
    bool covers = found.first.width == found.width && found.first.height == found.height;
    if (!stb_read(job, found.width, found.height, covers && !found.transparent ? 3 : 4, error))
        return false;
    if (!covers)
        clear_around(&job->result->image, found.first);
    return true;
}

const codec gif_codec = {
    .name = "GIF", .extensions = "gif", .recognise = recognise, .read = read_gif};
