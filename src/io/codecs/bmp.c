#include "io/codecs/bmp.h"

#include "base/bytes.h"

#include <stdlib.h>

enum { GREY_PALETTE_SIZE = 256 * 4 };

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    uint32_t size = load_le(head + BMP_INFO, 4);
    return head[0] == 'B' && head[1] == 'M' && size >= BMP_OS2 && size <= BMP_V5 && size % 4 == 0;
}

static void put(uint8_t *header, int offset, uint64_t value)
{
    store_uint(header + offset, 4, LITTLE_END, value);
}

static bool write_header(const encoding *job, int bits, srcnn_error *error)
{
    uint8_t header[BMP_INFO + BMP_V4 + GREY_PALETTE_SIZE] = {'B', 'M'};
    int info_size = bits == 32 ? BMP_V4 : BMP_V3;
    size_t size = BMP_INFO + info_size + (bits == 8 ? GREY_PALETTE_SIZE : 0);
    size_t pixels_size = bmp_row_size(job->shape.width, bits) * job->shape.height;
    put(header, BMP_FILE_SIZE, size + pixels_size);
    put(header, BMP_PIXELS_AT, size);
    put(header, BMP_INFO, info_size);
    put(header, BMP_WIDTH, job->shape.width);
    put(header, BMP_HEIGHT, job->shape.height);
    header[BMP_PLANES] = 1;
    header[BMP_BITS] = (uint8_t)bits;
    put(header, BMP_PIXELS_SIZE, pixels_size);
    if (job->meta->dpi.per_inch) {
        put(header, BMP_PIXELS_PER_METRE, per_metre_from_dpi(job->meta->dpi.x));
        put(header, BMP_PIXELS_PER_METRE + 4, per_metre_from_dpi(job->meta->dpi.y));
    }
    if (bits == 32) {
        static const uint32_t masks[] = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
        for (int i = 0; i < 4; i++)
            put(header, BMP_MASKS + 4 * i, masks[i]);
        put(header, BMP_COMPRESSION, BMP_MASKED);
        put(header, BMP_COLOUR_SPACE, load_be((const uint8_t *)"sRGB", 4));
    }
    for (int level = 0; bits == 8 && level < 256; level++)
        put(header, BMP_INFO + info_size + 4 * level, (uint64_t)level * 0x010101);
    return write_exactly(job->file, header, size, error);
}

/* Grey with alpha has no form of its own, and widens to colour. */
static void pack_row(const uint8_t *from, int width, int channels, uint8_t *to)
{
    for (int x = 0; x < width; x++, from += channels) {
        for (int c = channels == 1 ? 0 : 2; c >= 0; c--)
            *to++ = from[channels < 3 ? 0 : c];
        if (channels % 2 == 0)
            *to++ = from[channels - 1];
    }
}

/* Bottom row first, which is the order that every reader knows. */
static bool write_bmp(encoding *job, srcnn_error *error)
{
    if (job->meta->dpi.x > 0 && !job->meta->dpi.per_inch)
        note_loss(job->lost, "the pixels' aspect is lost: BMP has no place for that");
    int channels = job->shape.channels, bits = channels == 2 ? 32 : 8 * channels;
    size_t size = bmp_row_size(job->shape.width, bits);
    uint8_t *row = allocate(size, 1, error);
    srcnn_image whole = job->shape;
    buffer storage = {0};
    bool sound =
        row && encoding_gather(job, &whole, &storage, error) && write_header(job, bits, error);
    for (int y = job->shape.height - 1; sound && y >= 0; y--) {
        pack_row(pixel_at(&whole, 0, y), whole.width, channels, row);
        sound = write_exactly(job->file, row, size, error);
    }
    buffer_free(&storage);
    free(row);
    return sound;
}

const codec bmp_codec = {
    .name = "BMP",
    .extensions = "bmp dib",
    .recognise = recognise,
    .read = read_bmp,
    .write = write_bmp,
    .max_side = SRCNN_MAX_SIDE,
    .max_bytes = 2e9, /* sizes have 32 bits, and grey with alpha doubles */
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_DPI,
    .writing_bytes = encoding_whole_bytes,
};
