#include "cli/upscale/probe.h"

#include "io/codec.h"

#include <math.h>

static bool stop_at_shape(void *context, const srcnn_image *shape, size_t scratch_bytes,
                          srcnn_error *error)
{
    (void)scratch_bytes;
    *(srcnn_image *)context = *shape;
    return FAIL(error, SRCNN_ERROR_LIMIT, "the pixels are not wanted");
}

srcnn_image probe_size(const char *path)
{
    srcnn_image shape = {0};
    picture unread = {0};
    decoding job = {.result = &unread,
                    .lost = &(losses){0},
                    .max_pixels = INFINITY,
                    .admit = stop_at_shape,
                    .context = &shape};
    srcnn_error ignored;
    input_file from;
    if (input_open(&from, path, &ignored))
        (void)decode(&job, &from, &ignored);
    input_close(&from);
    picture_free(&unread);
    return shape;
}
