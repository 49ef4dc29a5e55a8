#include "cli/progress.h"

#include "base/system.h"
#include "cli/console.h"

#include <math.h>
#include <stdio.h>

static const double FIRST_DELAY = 0.3, INTERVAL = 0.1;

void progress_start(progress *self, size_t total, bool wanted)
{
    *self = (progress){.wanted = wanted && console_is_terminal(),
                       .total = total,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .started = clock_seconds()};
    self->shown = self->started + FIRST_DELAY - INTERVAL;
}

/* The seconds since the start if the line is due again, or else 0. */
static double seconds_if_due(progress *self)
{
    double now = clock_seconds();
    if (!self->wanted || now < self->shown + INTERVAL)
        return 0;
    self->shown = now;
    return now - self->started;
}

typedef struct clock_text {
    char text[48];
} clock_text;

static clock_text time_left(double seconds)
{
    clock_text shown;
    long left = (long)fmin(ceil(seconds - 1e-6), 1e8);
    snprintf(shown.text, sizeof shown.text, "%ld:%02ld:%02ld left", left / 3600, left / 60 % 60,
             left % 60);
    return shown;
}

static void show(const progress *self, double seconds)
{
    enum { WIDTH = 20 };
    double passed = self->done + self->skipped, share = fmin(passed / (double)self->total, 1);
    double rate = self->done / seconds;
    char count[64] = "", line[160];
    if (self->total > 1)
        snprintf(count, sizeof count, "%.0f/%zu files, %.1f/s, ", floor(passed + 1e-6), self->total,
                 rate);
    snprintf(line, sizeof line, "[%-*.*s] %3.0f%%  %s%s", WIDTH, (int)(share * WIDTH),
             "####################", floor(100 * share), count,
             time_left(((double)self->total - passed) / rate).text);
    console_set_status(line);
}

void progress_advance(progress *self, double share)
{
    pthread_mutex_lock(&self->lock);
    self->done += share;
    double seconds = seconds_if_due(self);
    if (seconds > 0 && self->done > 0)
        show(self, seconds);
    pthread_mutex_unlock(&self->lock);
}

void progress_skip(progress *self)
{
    pthread_mutex_lock(&self->lock);
    self->skipped++;
    pthread_mutex_unlock(&self->lock);
}

void progress_show_frames(progress *self, long frames, long expected)
{
    pthread_mutex_lock(&self->lock);
    double seconds = self->total == 1 ? seconds_if_due(self) : 0;
    if (seconds > 0) {
        char line[160];
        double rate = (double)frames / seconds;
        if (expected < frames)
            snprintf(line, sizeof line, "%ld frames, %.1f/s", frames, rate);
        else
            snprintf(line, sizeof line, "%ld/%ld frames, %.1f/s, %s", frames, expected, rate,
                     time_left((double)(expected - frames) / rate).text);
        console_set_status(line);
    }
    pthread_mutex_unlock(&self->lock);
}

void progress_finish(progress *self)
{
    if (self->wanted)
        console_set_status("");
}
