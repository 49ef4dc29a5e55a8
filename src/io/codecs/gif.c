#include "base/numbers.h"
#include "io/codecs/gif_file.h"
#include "io/codecs/stb.h"

#include <string.h>

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "GIF87a", 6) == 0 || memcmp(head, "GIF89a", 6) == 0;
}

#ifndef HAVE_LIBGIF
/* stb paints the canvas around a frame in the background colour, with red and blue swapped. */
static void clear_around(const srcnn_image *image, rect frame)
{
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            if (x < frame.x || x >= frame.x + frame.width || y < frame.y ||
                y >= frame.y + frame.height)
                memset(pixel_at(image, x, y), 0, pixel_bytes(image));
}

static bool read_through_stb(decoding *job, srcnn_error *error)
{
    animation frames = {0};
    bool decoded = gif_read_blocks(job, &frames, error) &&
                   stb_read(job, frames.shape.width, frames.shape.height,
                            frames.first_has_alpha ? 4 : 3, error);
    if (decoded)
        clear_around(&job->result->image, ((const patch *)frames.patches.data)->area);
    if (frames.found.count > 1)
        note_first_only(job, "frames", "libgif-dev");
    animation_free(&frames);
    return decoded;
}
#endif

/* Measured with libimagequant 2.17, on noise. */
static size_t writing_bytes(const srcnn_image *shape, int quality)
{
    (void)quality;
    return size_product((size_t)shape->width * 40, (size_t)shape->height);
}

const codec gif_codec = {
    .name = "GIF",
    .extensions = "gif",
    .recognise = recognise,
    .usual_result = &png_codec,
    .max_side = UINT16_MAX,
    .max_bytes = 1e9, /* libimagequant counts in an int */
    .writing_bytes = writing_bytes,
    .frames_held = 2,
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_ANIMATION,
    .has_one_bit_alpha = true,
#ifdef HAVE_LIBGIF
    .open_reading = libgif_open_reading,
    .read = libgif_read,
    .close_reading = libgif_close_reading,
#else
    .read = read_through_stb,
#endif
#ifdef HAVE_IMAGEQUANT
    .open_writing = gif_open_writing,
    .write = gif_write,
    .finish_writing = gif_finish_writing,
    .close_writing = gif_close_writing,
#else
    .package = "libgif-dev and libimagequant-dev",
#endif
};
