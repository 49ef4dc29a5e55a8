#include "io/codecs/tga.h"

#include "base/bytes.h"
#include "io/codecs/stb.h"

static bool is_colour_depth(int bits)
{
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    int kind = head[TGA_KIND] & ~TGA_RUN_LENGTH, bits = head[TGA_BITS];
    bool small = bits == 8 || bits == 16;
    bool pixels_fit = kind == TGA_COLOUR ? is_colour_depth(bits)
                                         : (kind == TGA_INDEXED || kind == TGA_GREY) && small;
    bool palette_fits = head[TGA_HAS_PALETTE] == 0
                            ? kind != TGA_INDEXED
                            : head[TGA_HAS_PALETTE] == 1 && is_colour_depth(head[TGA_PALETTE_BITS]);
    return pixels_fit && palette_fits && !(head[TGA_FLAGS] & TGA_INTERLEAVED) &&
           load_le(head + TGA_WIDTH, 2) > 0 && load_le(head + TGA_HEIGHT, 2) > 0;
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
    .writing_bytes = encoding_whole_bytes,
};
