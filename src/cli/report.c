#include "cli/report.h"

#include "cli/console.h"

void report_start(report *self, const settings *given, const srcnn_info *engine, size_t job_count)
{
    *self = (report){.given = given, .engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    progress_start(&self->bar, job_count, !given->quiet);
}

static void tell(const report *self, const job *ended, const outcome *result)
{
    if (result->verdict == FAILED) {
        say("%s: %s", result->culprit ? result->culprit : ended->input, result->error.message);
        return;
    }
    if (self->given->quiet)
        return;
    for (int i = 0; i < result->lost.count; i++)
        say("%s: warning: %s", ended->input, result->lost.notes[i]);
    say("%s -> %s (%dx%d, %.2f s)", ended->input, ended->output, result->width, result->height,
        result->seconds);
}

void report_job(report *self, const job *ended, const outcome *result)
{
    pthread_mutex_lock(&self->lock);
    self->failures += result->verdict == FAILED;
    self->decoding += result->decoding;
    self->encoding += result->encoding;
    tell(self, ended, result);
    pthread_mutex_unlock(&self->lock);
}

bool report_finish(report *self)
{
    progress_finish(&self->bar);
    const srcnn_timings *spent = &self->engine->timings;
    if (self->given->verbose)
        say("seconds: context %.3f, compile %.3f, decode %.3f, upload %.3f, kernels %.3f, "
            "readback %.3f, encode %.3f",
            spent->context, spent->compile, self->decoding, spent->upload, spent->kernels,
            spent->readback, self->encoding);
    return self->failures == 0;
}
