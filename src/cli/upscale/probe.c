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

probe probe_file(const char *path)
{
    srcnn_image shape = {0};
    picture unread = {0};
    losses lost = {0}; /* which further frames or pages would be */
    decoding job = {.result = &unread,
                    .lost = &lost,
                    .max_pixels = INFINITY,
                    .admit = stop_at_shape,
                    .context = &shape};
    srcnn_error ignored;
    input_file from;
    if (input_open(&from, path, &ignored)) {
        if (codec_holds(from.format, VIDEO)) /* so that it is not turned upright */
            job.destination = from.format;
        (void)decode(&job, &from, &ignored);
    }
    input_close(&from);
    picture_free(&unread);
    return (probe){.width = shape.width,
                   .height = shape.height,
                   .is_still = shape.width > 0 && job.frames.kind == STILL && lost.count == 0,
                   .is_video = job.destination != NULL};
}
