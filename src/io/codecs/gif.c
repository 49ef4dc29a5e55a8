/* The first frame of a GIF. stb decodes it; we walk the blocks for what stb does not tell. */
#include "base/bytes.h"
#include "io/codecs/stb.h"

#include <string.h>

enum { EXTENSION = 0x21, FRAME = 0x2C, TRAILER = 0x3B, CONTROL = 0xF9, HAS_PALETTE = 0x80 };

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

/* Leaves the last block of the series in `block`. */
static bool read_blocks(FILE *file, uint8_t block[255], srcnn_error *error)
{
    for (uint8_t size = 1; size > 0;)
        if (!read_exactly(file, &size, 1, error) || !read_exactly(file, block, size, error))
            return false;
    return true;
}

static bool read_item(FILE *file, int kind, survey *found, srcnn_error *error)
{
    uint8_t head[9], block[255] = {0};
    if (kind == EXTENSION) {
        if (!read_exactly(file, head, 1, error) || !read_blocks(file, block, error))
            return false;
        if (head[0] == CONTROL && found->frames == 0)
            found->transparent = block[0] & 1;
        return true;
    }
    if (kind != FRAME)
        return FAIL_DATA(error, "the GIF is damaged: it has a block of no known kind");
    if (!read_exactly(file, head, sizeof head, error))
        return false;
    if (found->frames++ == 0)
        found->first = (rect){(int)load_le(head, 2), (int)load_le(head + 2, 2),
                              (int)load_le(head + 4, 2), (int)load_le(head + 6, 2)};
    return skip_palette(file, head[8], error) && read_exactly(file, head, 1, error) &&
           read_blocks(file, block, error);
}

static bool take_survey(FILE *file, survey *found, srcnn_error *error)
{
    uint8_t head[13];
    if (!read_exactly(file, head, sizeof head, error) || !skip_palette(file, head[10], error))
        return false;
    *found = (survey){.width = (int)load_le(head + 6, 2), .height = (int)load_le(head + 8, 2)};
    for (int kind = getc(file); kind != TRAILER && kind != EOF && found->frames < 2;
         kind = getc(file))
        if (!read_item(file, kind, found, error))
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
    if (!take_survey(job->file, &found, error))
        return false;
    if (found.frames > 1)
        note_first_only(job, "frames");
    bool covers = found.first.width == found.width && found.first.height == found.height;
    if (!stb_read(job, found.width, found.height, covers && !found.transparent ? 3 : 4, error))
        return false;
    if (!covers)
        clear_around(&job->result->image, found.first);
    return true;
}

const codec gif_codec = {
    .name = "GIF", .extensions = "gif", .recognise = recognise, .read = read_gif};
