#include "io/codecs/jpeg.h"

#include "base/bytes.h"
#include "io/codecs/stb.h"
#include "io/colour/colour.h"

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return load_be(head, 2) == 0xFFD8;
}

#ifdef HAVE_LIBJPEG

static bool read_pixels(decoding *job, const jpeg_frame *frame, srcnn_error *error)
{
    enum { PROGRESSIVE = 2 };
    if ((frame->marker & 3) == PROGRESSIVE) /* its coefficients are all held until the last scan */
        job->scratch_bytes = sizeof(int16_t) * frame->width * frame->height * frame->components;
    return decoding_declare(job, frame->width, frame->height, frame->components, SRCNN_U8, error) &&
           libjpeg_read(job, error);
}

#else

static bool read_pixels(decoding *job, const jpeg_frame *frame, srcnn_error *error)
{
    if (frame->marker >= 0xC9)
        return FAIL_DATA(
            error, "arithmetic JPEG needs libjpeg; install libjpeg-dev and build srcnn again");
    if (frame->components == 4 && job->result->meta.icc.size > 0)
        note_loss(job->lost,
                  "the CMYK profile was ignored; install libjpeg-dev and build srcnn again");
    if (frame->components == 4)
        declare_converted(&job->result->meta);
    return stb_read(job, frame->width, frame->height, frame->components == 1 ? 1 : 3, error);
}

static bool write_through_stb(encoding *job, srcnn_error *error)
{
    return stb_write(job, STB_JPEG, error);
}

#endif

static bool read_jpeg(decoding *job, srcnn_error *error)
{
    jpeg_frame frame = {0};
    job->result->lossy = true;
    if (!jpeg_read_segments(job, &frame, error))
        return false;
    if (frame.precision != 8)
        return FAIL_DATA(error, "%d-bit JPEG is not supported; convert it to PNG", frame.precision);
    if ((frame.marker & 7) > 2)
        return FAIL_DATA(error,
                         "lossless and hierarchical JPEG are not supported; convert it to PNG");
    if (frame.components != 1 && frame.components != 3 && frame.components != 4)
        return FAIL_DATA(error, "a JPEG of %d components is not supported", frame.components);
    if (!read_pixels(job, &frame, error))
        return false;
    jpeg_note_trailer(job, &frame);
    return true;
}

#define FULL_JPEG (CARRIES_GREY | CARRIES_METADATA | CARRIES_EXTRAS)

const codec jpeg_codec = {
    .name = "JPEG",
    .extensions = "jpg jpeg jpe jfif",
    .recognise = recognise,
    .read = read_jpeg,
    .max_side = 65500, /* the format could say 65535, but libjpeg would not read it */
#ifdef HAVE_LIBJPEG
    .write = libjpeg_write,
    .carries = FULL_JPEG,
#else
    .write = write_through_stb,
    .writing_bytes = encoding_whole_bytes,
    .max_bytes = STB_MAX_BYTES,
    .package = "libjpeg-dev",
    .package_adds = FULL_JPEG,
#endif
};
