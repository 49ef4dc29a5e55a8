/* The one loop. Each lane reads a frame, enlarges it, and waits for its turn to write it. */
#include "cli/upscale/conversion.h"

#include "base/pool.h"
#include "base/system.h"

typedef struct loop {
    conversion whole;
    const frame_way *way;
    lane first_lane; /* whose picture the decoder has from its opening on */

    pthread_mutex_t reading;
    bool input_ended;
    srcnn_error ending; /* the frames before it are still written */

    pthread_mutex_t writing;
    pthread_cond_t turn_passed;
    long turn;
} loop;

static bool open_result(conversion *whole, srcnn_error *error)
{
    outcome *result = &whole->owner->result;
    result->width = whole->writing.shape.width;
    result->height = whole->writing.shape.height;
    return task_check_losses(whole->owner, error) &&
           encoding_open(&whole->writing, whole->format, error) &&
           task_check_losses(whole->owner, error);
}

static bool read_frame(loop *self, lane *next, srcnn_error *error)
{
    conversion *whole = &self->whole;
    decoding *reading = &whole->reading;
    bool is_first = reading->frames_read == 0;
    double start = clock_seconds();
    reading->result = &next->source;
    bool decoded = decoding_next(reading, error);
    whole->owner->result.decoding += clock_seconds() - start;
    if (!decoded)
        return false;
    if (is_first || reading->frames.kind == PAGES)
        whole->model = task_choose_model(whole->owner, &next->source);
    return self->way->prepare(whole, next, error) && (!is_first || open_result(whole, error));
}

/* Returns the frame's number, or -1 if there are no more. */
static long take_frame(loop *self, lane *next)
{
    pthread_mutex_lock(&self->reading);
    long number = self->whole.reading.frames_read;
    self->input_ended = self->input_ended || !read_frame(self, next, &self->ending);
    if (self->input_ended)
        number = -1;
    pthread_mutex_unlock(&self->reading);
    return number;
}

static bool await_turn(loop *self, long number)
{
    pthread_mutex_lock(&self->writing);
    while (self->turn < number && !self->whole.reading.abandoned)
        pthread_cond_wait(&self->turn_passed, &self->writing);
    pthread_mutex_unlock(&self->writing);
    return !self->whole.reading.abandoned;
}

/* For a video, whose length is an estimate at best. */
static void count_frame(const conversion *whole)
{
    progress *bar = &whole->owner->run->news->bar;
    long written = whole->writing.frames_written;
    long expected = whole->reading.frames.video.expected_frames;
    progress_show_frames(bar, written, expected);
    if (bar->total > 1 && written <= expected)
        task_advance(whole->owner, 1 / (double)expected);
}

static bool write_frame(conversion *whole, const lane *done, srcnn_error *error)
{
    double start = clock_seconds();
    whole->writing.delay = done->source.delay;
    whole->writing.source = &done->source;
    whole->writing.result = &done->result;
    bool written = encoding_next(&whole->writing, error);
    whole->owner->result.encoding += clock_seconds() - start;
    if (written && whole->reading.frames.count == 0)
        count_frame(whole);
    return written;
}

static bool pass_turn(loop *self, bool written)
{
    pthread_mutex_lock(&self->writing);
    if (written)
        self->turn++;
    else
        self->whole.reading.abandoned = true;
    pthread_cond_broadcast(&self->turn_passed);
    pthread_mutex_unlock(&self->writing);
    return written;
}

static void lane_free(lane *self)
{
    picture_free(&self->source);
    picture_free(&self->result);
}

static bool run_lane(void *context, int index, int thread, srcnn_error *error)
{
    (void)thread;
    loop *self = context;
    lane own = {0}, *slot = index == 0 ? &self->first_lane : &own;
    bool sound = true;
    for (long number; sound && (number = take_frame(self, slot)) >= 0;) {
        sound = self->way->enlarge(&self->whole, slot, error);
        bool is_wanted = !sound || await_turn(self, number);
        if (is_wanted)
            sound = pass_turn(self, sound && write_frame(&self->whole, slot, error));
        self->way->release(&self->whole, slot);
        if (!is_wanted)
            break;
    }
    lane_free(&own);
    return sound;
}

static bool check_ending(const loop *self, srcnn_error *error)
{
    const decoding *reading = &self->whole.reading;
    if (reading->ended)
        return true;
    if (self->turn == 0)
        return fail_with(error, &self->ending);
    return FAIL(error, self->ending.status, "%s, after %ld whole %s", self->ending.message,
                self->turn, reading->frames.kind == PAGES ? "pages" : "frames");
}

static bool run_lanes(loop *self, srcnn_error *error)
{
    pool *lanes = pool_create(self->whole.lane_count, error);
    bool done = lanes && pool_run(lanes, self->whole.lane_count, run_lane, self, error);
    pool_destroy(lanes);
    return done && check_ending(self, error);
}

static bool finish_result(conversion *whole, srcnn_error *error)
{
    double start = clock_seconds();
    bool is_open = whole->writing.frames_written > 0 || open_result(whole, error);
    bool finished = is_open && encoding_finish(&whole->writing, error);
    whole->owner->result.encoding += clock_seconds() - start;
    return finished && task_check_losses(whole->owner, error);
}

bool convert_frames(task *owner, const input_file *from, const codec *format, FILE *to)
{
    const settings *given = owner->run->given;
    outcome *result = &owner->result;
    srcnn_error *error = &result->error;
    loop self = {.whole = {.owner = owner, .given = given, .format = format, .lane_count = 1},
                 .way = codec_holds(format, VIDEO) ? &in_planes : &in_bands,
                 .reading = PTHREAD_MUTEX_INITIALIZER,
                 .writing = PTHREAD_MUTEX_INITIALIZER,
                 .turn_passed = PTHREAD_COND_INITIALIZER};
    conversion *whole = &self.whole;
    whole->reading = (decoding){.result = &self.first_lane.source,
                                .lost = &result->lost,
                                .destination = format,
                                .first_only = given->first_frame,
                                .max_pixels = given->max_pixels,
                                .threads = owner->run->threads_each,
                                .alpha_is_data = given->alpha_is_data,
                                .admit = self.way->admit,
                                .context = whole};
    whole->writing = (encoding){.file = to,
                                .frames = &whole->reading.frames,
                                .threads = owner->run->threads_each,
                                .lost = &result->lost,
                                .context = whole};
    if (!self.way->open(whole, from->format, error))
        return false;
    bool done = decoding_open(&whole->reading, from, error) && run_lanes(&self, error) &&
                finish_result(whole, error);
    if (whole->reading.frames.kind != STILL)
        result->frames = whole->writing.frames_written;
    encoding_close(&whole->writing);
    lane_free(&self.first_lane);
    decoding_close(&whole->reading);
    self.way->close(whole);
    return done;
}
