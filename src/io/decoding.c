#include "io/decoding.h"

#include "io/codec.h"

#include <inttypes.h>

bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error)
{
    if (width < 1 || height < 1)
        return FAIL_DATA(error, "the header gives a size of %" PRId64 "x%" PRId64, width, height);
    if ((double)width * (double)height > job->max_pixels)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "%" PRId64 "x%" PRId64
                    " is over the limit of %g Mpx; raise it with --max-pixels",
                    width, height, job->max_pixels / 1e6);
    if (width > SRCNN_MAX_SIDE || height > SRCNN_MAX_SIDE)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "%" PRId64 "x%" PRId64
                    " is over the limit of %d pixels a side; cut it in parts",
                    width, height, SRCNN_MAX_SIDE);
    srcnn_image *shape = &job->result->image;
    *shape = (srcnn_image){NULL, 0, (int)width, (int)height, channels, sample};
    shape->stride = row_bytes(shape);
    return !job->admit || job->admit(job->context, shape, error);
}

bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error)
{
    return decoding_declare(job, width, height, channels, sample, error) &&
           image_place(&job->result->image, &job->result->storage, error);
}

bool decode(decoding *job, const input_file *from, srcnn_error *error)
{
    job->file = from->file;
    job->result->format = from->format;
    return from->format->read(job, error);
}
