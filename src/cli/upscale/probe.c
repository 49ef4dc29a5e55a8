#include "cli/upscale/probe.h"

#include "io/codec.h"
#include "io/codecs/y4m.h"

#include <math.h>

static bool stop_at_shape(void *context, const srcnn_image *shape, size_t scratch_bytes,
                          srcnn_error *error)
{
    (void)scratch_bytes;
    *(srcnn_image *)context = *shape;
    return FAIL(error, SRCNN_ERROR_LIMIT, "the pixels are not wanted");
}

static srcnn_image probe_still(const input_file *from, srcnn_error *error)
{
    srcnn_image shape = {0};
    picture unread = {0};
    decoding job = {.result = &unread,
                    .lost = &(losses){0},
                    .max_pixels = INFINITY,
                    .admit = stop_at_shape,
                    .context = &shape};
    (void)decode(&job, from, error);
    picture_free(&unread);
    return shape;
}

static srcnn_image probe_video(const input_file *from, srcnn_error *error)
{
    y4m_format format;
    if (!y4m_read_header(&(y4m_reader){.descriptor = fileno(from->file)}, &format, error))
        return (srcnn_image){0};
    return (srcnn_image){.width = format.width, .height = format.height};
}

srcnn_image probe_size(const char *path)
{
    srcnn_image shape = {0};
    srcnn_error ignored;
    input_file from;
    if (input_open(&from, path, &ignored))
        shape = from.format->is_video ? probe_video(&from, &ignored) : probe_still(&from, &ignored);
    input_close(&from);
    return shape;
}
