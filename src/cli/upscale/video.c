/* A video's way through the pipeline. Several threads each read a frame, enlarge it, and wait for
 * their turn to write it. */
#include "base/numbers.h"
#include "base/pool.h"
#include "cli/upscale/frame.h"
#include "cli/upscale/sizing.h"
#include "cli/upscale/task.h"
#include "io/files/os.h"

#include <math.h>

enum { MOST_LANES = 8, PIPE_BYTES = 1 << 20 };

static const double MOST_BYTES = 1e9;

typedef struct video {
    task *owner;
    frame_recipe recipe;

    pthread_mutex_t reading;
    y4m_reader reader;
    long frames_read;
    bool input_ended;
    srcnn_error ending; /* the frames before it are still written */

    pthread_mutex_t writing;
    pthread_cond_t turn_passed;
    FILE *file;
    long frames_written;
} video;

/* Returns the frame's number, or -1 if there are no more. */
static long take_frame(video *self, const frame *slot)
{
    pthread_mutex_lock(&self->reading);
    self->input_ended = self->input_ended || !y4m_read_frame(&self->reader, &self->recipe.from,
                                                             slot->source, &self->ending);
    long number = self->input_ended ? -1 : self->frames_read++;
    pthread_mutex_unlock(&self->reading);
    return number;
}

static bool await_turn(video *self, long number)
{
    pthread_mutex_lock(&self->writing);
    while (self->frames_written < number && !self->reader.abandoned)
        pthread_cond_wait(&self->turn_passed, &self->writing);
    pthread_mutex_unlock(&self->writing);
    return !self->reader.abandoned;
}

static bool pass_turn(video *self, bool written)
{
    pthread_mutex_lock(&self->writing);
    if (written)
        progress_show_frames(&self->owner->run->news->bar, ++self->frames_written);
    else
        self->reader.abandoned = true;
    pthread_cond_broadcast(&self->turn_passed);
    pthread_mutex_unlock(&self->writing);
    return written;
}

static bool run_lane(void *context, int index, int thread, srcnn_error *error)
{
    (void)index, (void)thread;
    video *self = context;
    frame slot;
    bool sound = frame_create(&slot, &self->recipe, error) || pass_turn(self, false);
    for (long number; sound && (number = take_frame(self, &slot)) >= 0;) {
        sound = frame_enlarge(&slot, &self->recipe, (int64_t)self->owner->index, error);
        if (sound && !await_turn(self, number))
            break;
        sound = pass_turn(
            self, sound && y4m_write_frame(self->file, &self->recipe.to, slot.result, error));
    }
    pthread_mutex_lock(&self->writing);
    verifier_finish(&slot.second_opinion, &self->owner->result.verified);
    pthread_mutex_unlock(&self->writing);
    frame_free(&slot);
    return sound;
}

static bool run_lanes(video *self, srcnn_error *error)
{
    size_t each = y4m_frame_size(&self->recipe.from) + y4m_frame_size(&self->recipe.to);
    int count = clamp_int((int)fmin(MOST_BYTES / (double)each, MOST_LANES), 1,
                          self->owner->run->threads_each + 1);
    task_book(self->owner, count * each);
    booking_work(&self->owner->memory, 0);
    pool *lanes = pool_create(count, error);
    bool done = lanes && pool_run(lanes, count, run_lane, self, error);
    pool_destroy(lanes);
    return done && (self->ending.status == SRCNN_OK ||
                    FAIL(error, self->ending.status, "%s, after %ld whole frames",
                         self->ending.message, self->frames_read));
}

static bool plan_result(video *self, outcome *result)
{
    const settings *given = self->owner->run->given;
    frame_recipe *recipe = &self->recipe;
    srcnn_image shape;
    if (!y4m_read_header(&self->reader, &recipe->from, &result->error) ||
        !check_source_size(recipe->from.width, recipe->from.height, given->max_pixels,
                           &result->error) ||
        !target_size(given, recipe->from.width, recipe->from.height, &shape, &result->error) ||
        !task_check_remake(self->owner, &shape, &result->error))
        return false;
    if ((double)shape.width * shape.height > given->max_pixels)
        return FAIL(&result->error, SRCNN_ERROR_LIMIT,
                    "frames of %dx%d would be over the limit of %g Mpx; raise it with --max-pixels",
                    shape.width, shape.height, given->max_pixels / 1e6);
    recipe->to = recipe->from;
    recipe->to.width = result->width = shape.width;
    recipe->to.height = result->height = shape.height;
    if (target_dpi(given, recipe->from.width, recipe->from.height) > 0)
        note_loss(&result->lost, "the resolution is lost: a video has no place for that");
    return task_check_losses(self->owner, &result->error);
}

bool upscale_video(task *owner, const input_file *from, FILE *to)
{
    const batch *run = owner->run;
    srcnn_error *error = &owner->result.error;
    video self = {.owner = owner,
                  .recipe = {.line = owner->bands->line,
                             .engine = pipeline_upscaler(owner->bands->line),
                             .wrap = run->given->wrap,
                             .verify = run->given->verify,
                             .keeps_pixels = keeps_pixels_whole(run->given)},
                  .reading = PTHREAD_MUTEX_INITIALIZER,
                  .reader.descriptor = fileno(from->file),
                  .writing = PTHREAD_MUTEX_INITIALIZER,
                  .turn_passed = PTHREAD_COND_INITIALIZER,
                  .file = to};
    /* A frame is megabytes, and a pipe's usual 64 KB would cost a context switch apiece. */
    os_widen_pipe(from->file, PIPE_BYTES);
    os_widen_pipe(to, PIPE_BYTES);
    bool done = self.recipe.engine && plan_result(&self, &owner->result) &&
                frame_recipe_prepare(&self.recipe, task_choose_model(owner, 0), error) &&
                y4m_write_header(to, &self.recipe.to, error) && run_lanes(&self, error);
    owner->result.frames = self.frames_written;
    frame_recipe_free(&self.recipe);
    return done;
}
