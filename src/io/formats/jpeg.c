#include "base/bytes.h"
#include "io/formats/stb.h"

#include <stb_image.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return load_be(head, 3) == 0xFFD8FF;
}

static bool read_jpeg(decoding *job, srcnn_error *error)
{
    buffer all = {0};
    int width = 0, height = 0, channels = 0;
    bool known = read_to_end(job->file, INT32_MAX, &all, error) &&
                 (stbi_info_from_memory(all.data, (int)all.size, &width, &height, &channels) ||
                  FAIL_DATA(error, "the JPEG's header is damaged or cut off"));
    buffer_free(&all);
    return known && stb_read(job, width, height, channels, error);
}

static bool write_jpeg(encoding *job, srcnn_error *error)
{
    return stb_write(job, STB_JPEG, error);
}

const codec jpeg_codec = {
    .name = "JPEG",
    .extensions = "jpg jpeg jpe jfif",
    .recognise = recognise,
    .read = read_jpeg,
    .write = write_jpeg,
    .max_side = 65500,
    .max_bytes = STB_MAX_BYTES,
};
