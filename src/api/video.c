/* Frames of video. They stay in their planes, unless the model sees colour. */
#include "api/checks.h"
#include "api/colour_frame.h"
#include "api/upscaler.h"
#include "model/model.h"

#include <pthread.h>
#include <stdlib.h>

/* Threads wait for one another, rather than hold more than this in RGB. */
static const double MOST_RGB_BYTES = 1e9;

/* What one thread needs while it enlarges a frame. */
typedef struct workspace {
    frame_converter converter;
    buffer source_rgb, result_rgb;
    struct workspace *next;
} workspace;

struct srcnn_video {
    srcnn_upscaler *upscaler;
    srcnn_video_request request; /* whose pointers lead to the two members below */
    srcnn_frame format;
    srcnn_model *model;
    srcnn_model plain; /* for chroma */
    bool in_colour;

    pthread_mutex_t lock;
    pthread_cond_t returned;
    workspace *spare;
    int in_use;
};

/* Fills in the defaults too. */
static bool copy_frame(srcnn_frame *ours, const srcnn_frame *theirs, const char *role,
                       srcnn_error *error)
{
    *ours = (srcnn_frame){0};
    if (!copy_sized(ours, sizeof *ours, theirs, error))
        return false;
    if (ours->bits == 0)
        ours->bits = 8;
    if (ours->bits < 8 || ours->bits > 16 || (unsigned)ours->chroma > SRCNN_CHROMA_NONE ||
        (unsigned)ours->siting > SRCNN_SITING_BOTTOM ||
        (unsigned)ours->matrix > SRCNN_MATRIX_BT2020)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s has an unknown format", role);
    return check_size(ours->width, ours->height, role, error);
}

static bool choose_colour(srcnn_video *self, const srcnn_model *model, srcnn_error *error)
{
    bool grows =
        self->request.width > self->format.width || self->request.height > self->format.height;
    if (plane_count(&self->format) == 1 || model->network_count == 0 ||
        !(grows || model->runs_at_any_size))
        return true;
    const network *first = model_network(model, 0, error);
    self->in_colour = first && network_colours(first) == 3;
    return first != NULL;
}

static srcnn_model *copy_model(const srcnn_video *self, const srcnn_model *model,
                               srcnn_error *error)
{
    if (self->in_colour)
        return srcnn_model_for_levels(model, 0, 1, error);
    level_range luma = nominal_levels(&self->format, 0);
    double most = self->format.bits > 8 ? UINT16_MAX : UINT8_MAX;
    return srcnn_model_for_levels(model, luma.low / most, luma.high / most, error);
}

static bool take_request(srcnn_video *self, const srcnn_video_request *given, srcnn_error *error)
{
    srcnn_video_request *request = &self->request;
    if (!self->upscaler)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the upscaler is NULL");
    if (!copy_sized(request, sizeof *request, given, error) ||
        !copy_frame(&self->format, request->format, "source", error) ||
        !check_size(request->width, request->height, "result", error))
        return false;
    if (!request->model)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the model is NULL");
    if (!choose_colour(self, request->model, error) ||
        !(self->model = copy_model(self, request->model, error)))
        return false;
    self->plain.keeps_pixels = self->model->keeps_pixels;
    request->model = self->model;
    request->format = &self->format;
    return true;
}

srcnn_video *srcnn_video_begin(srcnn_upscaler *upscaler, const srcnn_video_request *request,
                               srcnn_error *error)
{
    srcnn_video *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->upscaler = upscaler;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->returned, NULL);
    if (take_request(self, request, error))
        return self;
    srcnn_video_end(self);
    return NULL;
}

void srcnn_video_end(srcnn_video *self)
{
    if (!self)
        return;
    while (self->spare) {
        workspace *space = self->spare;
        self->spare = space->next;
        srcnn_close(space->converter.resizer);
        buffer_free(&space->converter.rows);
        buffer_free(&space->source_rgb);
        buffer_free(&space->result_rgb);
        free(space);
    }
    pthread_cond_destroy(&self->returned);
    pthread_mutex_destroy(&self->lock);
    srcnn_model_free(self->model);
    free(self);
}

static workspace *create_workspace(srcnn_error *error)
{
    srcnn_options alone = {.size = sizeof alone, .backend = SRCNN_BACKEND_CPU, .threads = 1};
    workspace *space = allocate(1, sizeof *space, error);
    if (space && (space->converter.resizer = srcnn_open(&alone, error)))
        return space;
    free(space);
    return NULL;
}

static workspace *take_workspace(srcnn_video *self, srcnn_error *error)
{
    double pixels = (double)self->format.width * self->format.height +
                    (double)self->request.width * self->request.height;
    double each = self->in_colour ? pixels * 3 * sizeof(float) : 0;
    pthread_mutex_lock(&self->lock);
    while (self->in_use > 0 && (self->in_use + 1) * each > MOST_RGB_BYTES)
        pthread_cond_wait(&self->returned, &self->lock);
    workspace *space = self->spare ? self->spare : create_workspace(error);
    if (space) {
        self->spare = space->next;
        self->in_use++;
    }
    pthread_mutex_unlock(&self->lock);
    return space;
}

static void return_workspace(srcnn_video *self, workspace *space)
{
    pthread_mutex_lock(&self->lock);
    space->next = self->spare;
    self->spare = space;
    self->in_use--;
    pthread_cond_signal(&self->returned);
    pthread_mutex_unlock(&self->lock);
}

static bool fill(srcnn_upscaler *upscaler, const srcnn_request *request, const srcnn_image *result,
                 srcnn_error *error)
{
    srcnn_stream *stream = srcnn_begin(upscaler, request, error);
    bool done = stream && srcnn_read(stream, result, error);
    srcnn_end(stream);
    return done;
}

static bool run_model(const srcnn_video *self, srcnn_image source, srcnn_image result,
                      srcnn_error *error)
{
    srcnn_request request = {.size = sizeof request,
                             .model = self->model,
                             .source = source,
                             .width = result.width,
                             .height = result.height,
                             .wrap = self->request.wrap,
                             .max_scale = self->request.max_scale,
                             .bits = self->format.bits};
    if (self->request.delegate)
        return self->request.delegate(self->request.user, &request, &result, error);
    return fill(self->upscaler, &request, &result, error);
}

/* The result's samples must keep their siting among its luma, whose pixels are `step` as large. */
static double chroma_origin(chroma_axis along, double step)
{
    return (step - 1) * (along.siting / along.factor - 0.5);
}

static bool resize_chroma(const srcnn_video *self, const workspace *space, const srcnn_frame *from,
                          const srcnn_frame *to, int plane, srcnn_error *error)
{
    srcnn_image result = frame_plane(to, plane);
    double across = (double)from->width / to->width, down = (double)from->height / to->height;
    srcnn_request request = {.size = sizeof request,
                             .model = &self->plain,
                             .source = frame_plane(from, plane),
                             .width = result.width,
                             .height = result.height,
                             .wrap = self->request.wrap,
                             .region = {0, 0, result.width * across, result.height * down},
                             .max_scale = SRCNN_MAX_SIDE};
    if (!self->plain.keeps_pixels) { /* a whole sample stays on the luma that it serves */
        request.region.x = chroma_origin(chroma_across(from), across);
        request.region.y = chroma_origin(chroma_down(from), down);
    }
    return fill(space->converter.resizer, &request, &result, error);
}

/* Ripples may not leave the nominal range, unless the source has: by as much, then. */
#define DEFINE_CONFINE(name, sample)                                                            \
    static void name(const srcnn_image *source, const srcnn_image *result, level_range nominal) \
    {                                                                                           \
        sample low = (sample)nominal.low, high = (sample)nominal.high;                          \
        for (int y = 0, width = source->width; y < source->height; y++) {                       \
            const sample *row = pixel_at(source, 0, y);                                         \
            for (int x = 0; x < width; x++) {                                                   \
                low = row[x] < low ? row[x] : low;                                              \
                high = row[x] > high ? row[x] : high;                                           \
            }                                                                                   \
        }                                                                                       \
        for (int y = 0, width = result->width; y < result->height; y++) {                       \
            sample(*row) = pixel_at(result, 0, y);                                              \
            for (int x = 0; x < width; x++) {                                                   \
                sample raised = row[x] < low ? low : row[x];                                    \
                row[x] = raised > high ? high : raised;                                         \
            }                                                                                   \
        }                                                                                       \
    }
DEFINE_CONFINE(confine_bytes, uint8_t)
DEFINE_CONFINE(confine_words, uint16_t)

static void confine(const srcnn_frame *from, const srcnn_frame *to)
{
    for (int plane = 0; plane < plane_count(from); plane++) {
        srcnn_image source = frame_plane(from, plane), result = frame_plane(to, plane);
        if (source.sample == SRCNN_U8)
            confine_bytes(&source, &result, nominal_levels(from, plane));
        else
            confine_words(&source, &result, nominal_levels(from, plane));
    }
}

static bool enlarge_planes(const srcnn_video *self, const workspace *space, const srcnn_frame *from,
                           const srcnn_frame *to, srcnn_error *error)
{
    for (int plane = 1; plane < plane_count(from); plane++)
        if (!resize_chroma(self, space, from, to, plane, error))
            return false;
    return run_model(self, frame_plane(from, 0), frame_plane(to, 0), error);
}

static bool enlarge_in_colour(const srcnn_video *self, workspace *space, const srcnn_frame *from,
                              const srcnn_frame *to, srcnn_error *error)
{
    srcnn_image source = {
        .width = from->width, .height = from->height, .channels = 3, .sample = SRCNN_F32};
    srcnn_image result = {
        .width = to->width, .height = to->height, .channels = 3, .sample = SRCNN_F32};
    return image_place(&source, &space->source_rgb, error) &&
           image_place(&result, &space->result_rgb, error) &&
           frame_to_rgb(&space->converter, from, &source, error) &&
           run_model(self, source, result, error) &&
           frame_from_rgb(&space->converter, &result, to, error);
}

/* Copies the caller's frame, if it has the video's format and that size. */
static bool take_frame(const srcnn_video *self, const srcnn_frame *given, int width, int height,
                       const char *role, srcnn_frame *frame, srcnn_error *error)
{
    const srcnn_frame *format = &self->format;
    if (!copy_frame(frame, given, role, error))
        return false;
    if (frame->width != width || frame->height != height)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s must be %dx%d", role, width, height);
    if (frame->bits != format->bits || frame->full_range != format->full_range ||
        frame->chroma != format->chroma || frame->siting != format->siting ||
        frame->matrix != format->matrix)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s's format is not the video's", role);
    for (int i = 0; i < plane_count(frame); i++) {
        srcnn_image plane = frame_plane(frame, i);
        if (!check_image(&plane, role, error))
            return false;
    }
    return true;
}

bool srcnn_video_upscale(srcnn_video *self, const srcnn_frame *source, const srcnn_frame *result,
                         srcnn_error *error)
{
    if (!self)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the video is NULL");
    srcnn_frame from, to;
    if (!check_process(self->upscaler, error) ||
        !take_frame(self, source, self->format.width, self->format.height, "source", &from,
                    error) ||
        !take_frame(self, result, self->request.width, self->request.height, "result", &to, error))
        return false;
    workspace *space = take_workspace(self, error);
    if (!space)
        return false;
    bool done;
    if (self->in_colour)
        done = enlarge_in_colour(self, space, &from, &to, error);
    else
        done = enlarge_planes(self, space, &from, &to, error);
    return_workspace(self, space);
    if (done)
        confine(&from, &to);
    return done;
}
