/* The way of a video's frame: several are enlarged at once, each whole and in its planes. */
#include "base/numbers.h"
#include "cli/upscale/conversion.h"
#include "cli/upscale/sizing.h"
#include "image/frame.h"
#include "io/codecs/video.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LANES = 16 };

static const double MOST_BYTES = 1e9;

/* Encoders and decoders of video take gigabytes and every core, so they work on one file at a time.
 */
static pthread_mutex_t compressed_video = PTHREAD_MUTEX_INITIALIZER;

typedef struct video {
    bool is_compressed; /* at either end */
    srcnn_video *enlarger;
    pthread_mutex_t verifying;
    verifier second_opinion;
} video;

static srcnn_frame result_format(const conversion *whole)
{
    srcnn_frame format = whole->reading.frames.video.shape;
    format.width = whole->writing.shape.width;
    format.height = whole->writing.shape.height;
    return format;
}

static void book_lanes(conversion *whole)
{
    srcnn_frame result = result_format(whole);
    size_t each = frame_bytes(&whole->reading.frames.video.shape) + frame_bytes(&result);
    whole->lane_count =
        clamp_int((int)fmin(MOST_BYTES / (double)each, MOST_LANES), 1, whole->writing.threads + 1);
    task_book(whole->owner, whole->lane_count * each);
    booking_work(&whole->owner->memory, 0);
}

static bool admit(void *context, const srcnn_image *source, size_t scratch_bytes,
                  srcnn_error *error)
{
    (void)scratch_bytes;
    conversion *whole = context;
    const settings *given = whole->given;
    srcnn_image *shape = &whole->writing.shape;
    if (!video_size(given, &whole->reading.frames.video, container_of(whole->format) != NULL, shape,
                    &whole->writing.pixel_aspect, error) ||
        !task_check_remake(whole->owner, shape, error))
        return false;
    if ((double)shape->width * shape->height > given->max_pixels)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "frames of %dx%d would be over the limit of %g Mpx; raise it with --max-pixels",
                    shape->width, shape->height, given->max_pixels / 1e6);
    if (target_dpi(given, source->width, source->height) > 0)
        note_loss(whole->writing.lost, "the resolution is lost: a video has no place for that");
    book_lanes(whole);
    return task_check_losses(whole->owner, error);
}

static bool verify(conversion *whole, const srcnn_upscaler *checked, const srcnn_request *request,
                   const order *served, srcnn_error *error)
{
    video *self = whole->state;
    int bits = whole->reading.frames.video.shape.bits;
    int spare_bits = served->band.sample == SRCNN_U16 ? 16 - bits : 0;
    pthread_mutex_lock(&self->verifying);
    bool agreed =
        verifier_start(&self->second_opinion, checked, whole->writing.threads, request, error) &&
        verifier_check(&self->second_opinion, served, spare_bits, error);
    pthread_mutex_unlock(&self->verifying);
    return agreed;
}

static bool order_from_engine(void *context, const srcnn_request *request,
                              const srcnn_image *result, srcnn_error *error)
{
    conversion *whole = context;
    pipeline *line = whole->owner->bands->line;
    srcnn_upscaler *upscaler = pipeline_upscaler(line);
    order all = {.stream = srcnn_begin(upscaler, request, error),
                 .band = *result,
                 .rank = (int64_t)whole->owner->index};
    if (!all.stream)
        return false;
    pipeline_place(line, &all);
    bool done = pipeline_await(line, &all, error);
    srcnn_end(all.stream);
    whole->owner->result.backend = all.backend;
    return done && (!whole->given->verify || verify(whole, upscaler, request, &all, error));
}

static bool prepare(conversion *whole, lane *next, srcnn_error *error)
{
    video *self = whole->state;
    if (self->enlarger)
        return task_check_losses(whole->owner, error);
    srcnn_video_request request = {.size = sizeof request,
                                   .model = whole->model,
                                   .format = &next->source.planes,
                                   .width = whole->writing.shape.width,
                                   .height = whole->writing.shape.height,
                                   .wrap = whole->given->wrap,
                                   .max_scale = SRCNN_MAX_SIDE,
                                   .delegate = order_from_engine,
                                   .user = whole};
    srcnn_upscaler *upscaler = pipeline_upscaler(whole->owner->bands->line);
    self->enlarger = upscaler ? srcnn_video_begin(upscaler, &request, error) : NULL;
    return self->enlarger != NULL;
}

static bool enlarge(conversion *whole, lane *next, srcnn_error *error)
{
    const video *self = whole->state;
    next->result.planes = result_format(whole);
    return whole->format->place_planes(&next->result, error) &&
           srcnn_video_upscale(self->enlarger, &next->source.planes, &next->result.planes, error);
}

/* The lane keeps its memory for the next frame. */
static void release(conversion *whole, lane *done)
{
    (void)whole, (void)done;
}

static bool open_way(conversion *whole, const codec *source, srcnn_error *error)
{
    video *self = whole->state = allocate(1, sizeof *self, error);
    if (!self)
        return false;
    pthread_mutex_init(&self->verifying, NULL);
    whole->writing.encoder = &whole->given->encoder;
    whole->writing.strip = whole->given->strip;
    self->is_compressed = container_of(source) || container_of(whole->format);
    if (self->is_compressed) {
        whole->reading.threads = whole->writing.threads = whole->given->threads;
        pthread_mutex_lock(&compressed_video);
    }
    return true;
}

static void close_way(conversion *whole)
{
    video *self = whole->state;
    verifier_finish(&self->second_opinion, &whole->owner->result.verified);
    pthread_mutex_destroy(&self->verifying);
    srcnn_video_end(self->enlarger);
    if (self->is_compressed)
        pthread_mutex_unlock(&compressed_video);
    free(self);
}

const frame_way in_planes = {.open = open_way,
                             .admit = admit,
                             .prepare = prepare,
                             .enlarge = enlarge,
                             .release = release,
                             .close = close_way};
