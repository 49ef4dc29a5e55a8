#include "io/decoding.h"

#include "io/codec.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"
#include "io/metadata/orientation.h"

#include <ctype.h>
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

bool decoding_check_size(decoding *job, int64_t width, int64_t height, srcnn_error *error)
{
    job->size_passed = check_source_size(width, height, job->max_pixels, error);
    return job->size_passed && !job->only_size;
}

bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error)
{
    if (!decoding_check_size(job, width, height, error))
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
    return !job->admit || job->admit(job->context, &upright, job->scratch_bytes, error);
}

bool decoding_allocate(decoding *job, int64_t width, int64_t height, int channels,
                       srcnn_sample sample, srcnn_error *error)
{
    return decoding_declare(job, width, height, channels, sample, error) &&
           image_place(&job->result->image, &job->result->storage, error);
}

bool drop_unused_alpha(const decoding *job, srcnn_error *error)
{
    const srcnn_image *image = &job->result->image;
    return job->alpha_is_data || !has_alpha(image) || !alpha_is_all(image, 0) ||
           picture_edit(job->result, image->channels - 1, NULL, NULL, error);
}

void note_first_only(const decoding *job, const char *what)
{
    note_loss(job->lost, "only the first of several %s was read", what);
}

bool is_padding(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != 0 && bytes[i] != 0xFF && !isspace(bytes[i]))
            return false;
    return true;
}

void note_trailer(const decoding *job, int64_t start)
{
    uint8_t piece[4096];
    bool plain = true;
    size_t size = fseeko(job->file, start, SEEK_SET) == 0 ? sizeof piece : 0;
    while (plain && size == sizeof piece) {
        size = fread(piece, 1, sizeof piece, job->file);
        plain = is_padding(piece, size);
    }
    if (!plain)
        note_loss(&job->result->meta.unread, "the data after the %s's end is lost",
                  job->result->format->name);
}

static bool read_as_stored(decoding *job, const input_file *from, srcnn_error *error)
{
    job->file = from->file;
    job->result->format = from->format;
    return from->format->read(job, error);
}

bool check_header(const input_file *from, double max_pixels, bool *passed, srcnn_error *error)
{
    picture unused = {0};
    srcnn_error outcome = {0};
    decoding job = {
        .result = &unused, .lost = &(losses){0}, .max_pixels = max_pixels, .only_size = true};
    read_as_stored(&job, from, &outcome);
    picture_free(&unused);
    *passed = job.size_passed;
    return outcome.status != SRCNN_ERROR_LIMIT || fail_with(error, &outcome);
}

bool decode(decoding *job, const input_file *from, srcnn_error *error)
{
    return read_as_stored(job, from, error) && settle_colour_space(job->result, job->lost, error) &&
           make_upright(job->result, error);
}
