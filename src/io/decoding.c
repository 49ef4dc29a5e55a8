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

static bool wants_all(const decoding *job, sequence_kind kind)
{
    return !job->first_only && job->destination && codec_holds(job->destination, kind);
}

bool has_counted_enough(const decoding *job, const sequence *found)
{
    return found->count > (wants_all(job, found->kind) ? MAX_FRAMES : 1);
}

bool check_total_size(const decoding *job, double pixels, const char *parts, srcnn_error *error)
{
    double most = job->max_pixels * MAX_PIXELS_MULTIPLE;
    return pixels <= most ||
           FAIL(
               error, SRCNN_ERROR_LIMIT,
               "its %s together have %g Mpx, over the limit of %g Mpx; raise it with --max-pixels, "
               "of which it is %d times",
               parts, pixels / 1e6, most / 1e6, MAX_PIXELS_MULTIPLE);
}

bool decoding_announce(decoding *job, const sequence *found, srcnn_error *error)
{
    const char *noun = found->kind == PAGES ? "pages" : "frames";
    if (found->count < 2)
        return true;
    if (!wants_all(job, found->kind)) {
        note_first_only(job, noun, NULL);
        return true;
    }
    if (found->count > MAX_FRAMES)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "it has over %d %s, which is the limit; --first-frame takes only the first",
                    MAX_FRAMES, noun);
    job->frames = *found;
    return check_total_size(job, found->pixels, noun, error);
}

bool decoding_announce_video(decoding *job, const video_format *found, srcnn_error *error)
{
    srcnn_image size = {.width = found->shape.width, .height = found->shape.height};
    job->frames = (sequence){.kind = VIDEO, .count = job->first_only ? 1 : 0, .video = *found};
    return decoding_check_size(job, size.width, size.height, error) &&
           (!job->admit || job->admit(job->context, &size, job->scratch_bytes, error));
}

bool decoding_declare(decoding *job, int64_t width, int64_t height, int channels,
                      srcnn_sample sample, srcnn_error *error)
{
    if (!decoding_check_size(job, width, height, error))
        return false;
    srcnn_image *stored = &job->result->image;
    *stored = (srcnn_image){
        .width = (int)width, .height = (int)height, .channels = channels, .sample = sample};
    stored->stride = row_bytes(stored);

    exif_complete(&job->result->meta);
    srcnn_image upright = *stored;
    if (turns_sideways(job->result->meta.orientation) && !job->result->is_upright) {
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

void note_first_only(const decoding *job, const char *what, const char *package)
{
    if (job->first_only)
        return;
    if (package)
        note_loss(job->lost,
                  "only the first of several %s was read; install %s and build srcnn again", what,
                  package);
    else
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

bool decoding_open(decoding *job, const input_file *from, srcnn_error *error)
{
    job->file = from->file;
    job->input = from;
    job->format = job->result->format = from->format;
    job->frames = (sequence){.kind = STILL, .count = 1};
    return !job->format->open_reading || job->format->open_reading(job, error);
}

/* Copies all that bears on the pixels. */
static bool copy_appearance(const metadata *from, metadata *to, srcnn_error *error)
{
    to->claims = from->claims;
    to->orientation = from->orientation;
    return (from->icc.size == 0 ||
            buffer_append(&to->icc, from->icc.data, from->icc.size, error)) &&
           (from->exif.size == 0 ||
            buffer_append(&to->exif, from->exif.data, from->exif.size, error));
}

static bool read_as_stored(decoding *job, srcnn_error *error)
{
    metadata *meta = &job->result->meta;
    job->result->format = job->format;
    if (job->frames_read > 0 && job->frames.kind == ANIMATION)
        return copy_appearance(&job->of_animation, meta, error) && job->format->read(job, error);
    return job->format->read(job, error) &&
           (job->frames.kind != ANIMATION || copy_appearance(meta, &job->of_animation, error));
}

bool decoding_next(decoding *job, srcnn_error *error)
{
    job->ended |= job->frames_read > 0 && job->frames_read == job->frames.count;
    if (job->ended || !read_as_stored(job, error))
        return false;
    if (job->frames.kind != VIDEO &&
        !(settle_colour_space(job->result, job->lost, error) && make_upright(job->result, error)))
        return false;
    job->frames_read++;
    return true;
}

void decoding_close(decoding *job)
{
    if (job->format && job->format->close_reading)
        job->format->close_reading(job);
    metadata_free(&job->of_animation);
}

bool decode(decoding *job, const input_file *from, srcnn_error *error)
{
    bool decoded = decoding_open(job, from, error) && decoding_next(job, error);
    decoding_close(job);
    return decoded;
}

bool check_header(const input_file *from, double max_pixels, bool *passed, srcnn_error *error)
{
    picture unused = {0};
    srcnn_error outcome = {0};
    decoding job = {
        .result = &unused, .lost = &(losses){0}, .max_pixels = max_pixels, .only_size = true};
    (void)decode(&job, from, &outcome);
    picture_free(&unused);
    *passed = job.size_passed;
    return outcome.status != SRCNN_ERROR_LIMIT || fail_with(error, &outcome);
}
