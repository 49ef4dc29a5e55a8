#include "base/bytes.h"
#include "io/codecs/stb.h"

enum {
    HAS_PALETTE = 1,
    KIND = 2,
    PALETTE_BITS = 7,
    WIDTH = 12,
    HEIGHT = 14,
    BITS = 16,
    FLAGS = 17
};
enum { INDEXED = 1, COLOUR = 2, GREY = 3, RUN_LENGTH = 8 };
enum { HEADER_SIZE = 18, ALPHA_BITS = 0x0F, RIGHT_TO_LEFT = 0x10, INTERLEAVED = 0xC0 };

static bool is_colour_depth(int bits)
{
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    int kind = head[KIND] & ~RUN_LENGTH, bits = head[BITS];
    bool small = bits == 8 || bits == 16;
    bool plausible = kind == INDEXED ? small && is_colour_depth(head[PALETTE_BITS])
                     : kind == GREY  ? small
                                     : kind == COLOUR && is_colour_depth(bits);
    return plausible && head[HAS_PALETTE] == (kind == INDEXED) && !(head[FLAGS] & INTERLEAVED) &&
           load_le(head + WIDTH, 2) > 0 && load_le(head + HEIGHT, 2) > 0;
}

static bool read_tga(decoding *job, srcnn_error *error)
{
    uint8_t header[HEADER_SIZE];
    if (!read_exactly(job->file, header, sizeof header, error))
        return false;
    int kind = header[KIND] & ~RUN_LENGTH, bits = header[kind == INDEXED ? PALETTE_BITS : BITS];
    int channels = kind == GREY ? bits / 8 : bits == 32 ? 4 : 3;
    job->result->meta.orientation = header[FLAGS] & RIGHT_TO_LEFT ? 2 : 1;
    return stb_read(job, load_le(header + WIDTH, 2), load_le(header + HEIGHT, 2), channels,
                    error) &&
           (header[FLAGS] & ALPHA_BITS || picture_drop_unused_alpha(job->result, error));
}

static bool write_tga(encoding *job, srcnn_error *error)
{
    return stb_write(job, STB_TGA, error);
}

const codec tga_codec = {
    .name = "TGA",
    .extensions = "tga",
    .recognise = recognise,
    .read = read_tga,
    .write = write_tga,
    .max_side = 65535,
    .max_bytes = 2e9,
    .carries = CARRIES_GREY | CARRIES_ALPHA,
    .writes_whole = true,
    .writing_bytes = encoding_whole_bytes,
};
