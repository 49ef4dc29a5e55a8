#include "base/bytes.h"
#include "io/formats/stb.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "\x89PNG\r\n\x1A\n", 8) == 0;
}

static bool read_png(decoding *job, srcnn_error *error)
{
    uint8_t head[26];
    return read_exactly(job->file, head, sizeof head, error) &&
           stb_read(job, load_be(head + 16, 4), load_be(head + 20, 4), head[25] & 2 ? 3 : 1, error);
}

static bool write_png(encoding *job, srcnn_error *error)
{
    return stb_write(job, STB_PNG, error);
}

const codec png_codec = {
    .name = "PNG",
    .extensions = "png",
    .recognise = recognise,
    .read = read_png,
    .write = write_png,
    .max_side = SRCNN_MAX_SIDE,
    .max_bytes = STB_MAX_BYTES,
    .has_alpha = true,
};
