#include "io/decoding.h"

#include "io/codec.h"
#include "io/colour/colour.h"
#include "io/metadata/exif.h"
#include "io/metadata/orientation.h"

#include <inttypes.h>

bool check_source_size(int64_t width, int64_t height, double max_pixels, srcnn_error *error)
{
    if (width < 1 || height < 1)
        return FAIL_DATA(error, "the header gives a size of %" PRId64 "x%" PRId64, width, height);
    if ((double)width * (double)height > max_pixels)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "%" PRId64 "x%" PRId64
                    " is over the limit of %g Mpx; raise it with --max-pixels",
                    width, height, max_pixels / 1e6);
    if (width > SRCNN_MAX_SIDE || height > SRCNN_MAX_SIDE)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "%" PRId64 "x%" PRId64
                    " is over the limit of %d pixels a side; cut it in parts",
                    width, height, SRCNN_MAX_SIDE);
    return true;
}

bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error)
{
    if (!check_source_size(width, height, job->max_pixels, error))
        return false;
    srcnn_image *stored = &job->result->image;
    *stored = (srcnn_image){NULL, 0, (int)width, (int)height, channels, sample};
    stored->stride = row_bytes(stored);

    exif_complete(&job->result->meta);
    srcnn_image upright = *stored;
    if (turns_sideways(job->result->meta.orientation)) {
        upright.width = stored->height;
        upright.height = stored->width;
    }
    return !job->admit || job->admit(job->context, &upright, error);
}

bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error)
{
    return decoding_declare(job, width, height, channels, sample, error) &&
           image_place(&job->result->image, &job->result->storage, error);
}

void note_first_only(const decoding *job, const char *what)
{
    note_loss(job->lost, "only the first of several %s was read", what);
}

bool decode(decoding *job, const input_file *from, srcnn_error *error)
{
    picture *result = job->result;
    job->file = from->file;
    result->format = from->format;
    if (!from->format->read(job, error))
        return false;
    if (!profile_is_for(&result->meta, result->image.channels < 3 ? "GRAY" : "RGB ")) {
        note_loss(job->lost, "the colour profile is for another kind of picture, and was ignored");
        buffer_free(&result->meta.icc);
    }
    return make_upright(result, error);
}
