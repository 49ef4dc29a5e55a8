#include "cli/upscale/report.h"

#include "base/system.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void report_start(report *self, const settings *given, size_t job_count)
{
    *self = (report){.given = given, .lock = PTHREAD_MUTEX_INITIALIZER};
    progress_start(&self->bar, job_count, !given->quiet);
}

static cJSON *warnings_of(const outcome *result)
{
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; list && i < result->lost.count; i++) {
        if (!cJSON_AddItemToArray(list, json_text(result->lost.notes[i]))) {
            cJSON_Delete(list);
            return NULL;
        }
    }
    return list;
}

static bool add_verification(cJSON *line, const verification *found)
{
    return found->checker == SRCNN_BACKEND_AUTO ||
           (json_add_number(line, "max_difference", found->largest, 4) &&
            json_add_number(line, "engine_seconds", found->engine_seconds, 4) &&
            json_add_number(line, "verify_seconds", found->checker_seconds, 4));
}

static const char *backend_of(const report *self, const outcome *result)
{
    return srcnn_backend_name(result->backend == SRCNN_BACKEND_AUTO ? self->backend
                                                                    : result->backend);
}

static bool print_json(const report *self, const job *ended, const outcome *result,
                       const char *cause)
{
    static const char *const words[] = {[FAILED] = "failed", [DONE] = "ok", [SKIPPED] = "skipped"};
    bool done = result->verdict == DONE;
    cJSON *line = cJSON_CreateObject();
    return json_print(
        line,
        json_add_text(line, "input", ended->input) &&
            json_add_text(line, "output", ended->passed_over ? NULL : ended->output) &&
            json_add_text(line, "status", words[result->verdict]) &&
            json_add_text(line, "error", cause) &&
            json_add(line, "warnings", warnings_of(result)) &&
            json_add_number(line, "width", done ? (double)result->width : NAN, 0) &&
            json_add_number(line, "height", done ? (double)result->height : NAN, 0) &&
            (result->frames == 0 || json_add_number(line, "frames", (double)result->frames, 0)) &&
            json_add_text(line, "model", last_model(self->given)) &&
            json_add(line, "denoised", cJSON_CreateBool(result->denoised)) &&
            json_add_text(line, "backend", backend_of(self, result)) &&
            json_add_number(line, "seconds", result->seconds, 4) &&
            add_verification(line, &result->verified));
}

static void tell_failure(report *self, const job *ended, const char *cause)
{
    say("%s: %s", ended->input, cause);
    char *line = text_format(NULL, "%s: %s", ended->input, cause);
    if (line)
        buffer_append(&self->failures, line, strlen(line) + 1, NULL);
    free(line);
}

static void tell_success(const report *self, const job *ended, const outcome *result)
{
    for (int i = 0; i < result->lost.count; i++)
        say("%s: warning: %s", ended->input, result->lost.notes[i]);
    const verification *found = &result->verified;
    if (found->checker != SRCNN_BACKEND_AUTO)
        say("%s: verified, with a largest difference of %.3g; %s took %.3f s, and %s %.3f s",
            ended->input, found->largest, backend_of(self, result), found->engine_seconds,
            srcnn_backend_name(found->checker), found->checker_seconds);
    bool bar_tells = self->bar.wanted && self->bar.total > 1;
    if (ended->passed_over || (!self->given->verbose && (bar_tells || self->given->json)))
        return;
    if (result->verdict == SKIPPED)
        say("%s: skipped, as %s exists", ended->input, ended->output);
    else
        say("%s -> %s (%dx%d, %.2f s)", ended->input, ended->output, result->width, result->height,
            result->seconds);
}

void report_job(report *self, const job *ended, const outcome *result)
{
    char *blame = result->culprit
                      ? text_format(NULL, "%s: %s", result->culprit, result->error.message)
                      : NULL;
    const char *cause = NULL;
    if (result->verdict == FAILED)
        cause = blame ? blame : result->error.message;

    pthread_mutex_lock(&self->lock);
    self->counts[result->verdict]++;
    self->decoding += result->decoding;
    self->encoding += result->encoding;
    if (result->verdict == DONE)
        self->megapixels += 1e-6 * result->width * result->height * fmax(1, (double)result->frames);
    if (cause)
        tell_failure(self, ended, cause);
    else if (!self->given->quiet)
        tell_success(self, ended, result);
    if (self->given->json && !print_json(self, ended, result, cause))
        self->json_lost = true;
    pthread_mutex_unlock(&self->lock);
    free(blame);
}

static void summarise(const report *self)
{
    double seconds = clock_seconds() - self->bar.started;
    say("%zu done, %zu skipped, %zu failed, in %.1f s (%.1f Mpx/s)", self->counts[DONE],
        self->counts[SKIPPED], self->counts[FAILED], seconds, self->megapixels / seconds);
    const char *lines = (const char *)self->failures.data;
    for (size_t at = 0; at < self->failures.size; at += strlen(lines + at) + 1)
        say("failed: %s", lines + at);
}

bool report_finish(report *self)
{
    progress_finish(&self->bar);
    const srcnn_timings *spent = self->timings;
    if (self->given->verbose)
        say("seconds: context %.3f, compile %.3f, decode %.3f, upload %.3f, kernels %.3f, "
            "readback %.3f, encode %.3f",
            spent->context, spent->compile, self->decoding, spent->upload, spent->kernels,
            spent->readback, self->encoding);
    if (self->bar.total > 1 && !self->given->quiet)
        summarise(self);
    if (self->json_lost)
        say("cannot write all JSON lines to standard output");
    buffer_free(&self->failures);
    return self->counts[FAILED] == 0 && !self->json_lost;
}
