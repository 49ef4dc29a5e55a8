/* Opens and guards a job's two files. */
#include "cli/upscale/task.h"

#include "base/system.h"
#include "cli/console.h"
#include "cli/upscale/conversion.h"
#include "cli/upscale/naming.h"
#include "cli/upscale/probe.h"
#include "io/codecs/video.h"
#include "io/files/os.h"
#include "io/files/output.h"
#include "io/files/paths.h"

#include <stdlib.h>

static bool open_destination(const batch *run, const char *path, output_file *to,
                             srcnn_error *error)
{
    bool derived = run->list->names_derived;
    return file_set_spares(&run->list->inputs, path, error) &&
           (!derived || make_folders_for(path, error)) &&
           output_open(to, path, replacing_for(run->given, derived), error);
}

static bool blame(outcome *result, const char *culprit)
{
    result->culprit = culprit;
    return false;
}

static bool check_format(const settings *given, const codec *source, const codec *result,
                         srcnn_error *error)
{
    bool yields_picture = container_of(source) && codec_holds(result, STILL);
    if (codec_holds(source, VIDEO) == codec_holds(result, VIDEO) ||
        (yields_picture && given->first_frame))
        return codec_check_writable(result, error);
    return FAIL_DATA(error, "%s cannot be written as %s; %s", source->name, result->name,
                     yields_picture ? "--first-frame makes a picture of its first frame"
                                    : "ffmpeg converts between videos and pictures");
}

/* Decoding may overlap the engine's start, but nothing that could block or leave a trace. */
static bool may_start_early(const job *files)
{
    char *folder = path_folder(files->output, NULL);
    bool may = os_status(files->input).kind == FILE_REGULAR && !output_is_direct(files->output) &&
               folder && is_folder(folder);
    free(folder);
    return may;
}

static bool convert(task *self, const job *files, input_file *from, output_file *to)
{
    outcome *result = &self->result;
    srcnn_error *error = &result->error;
    if (!input_open(from, files->input, error))
        return false;
    const codec *format = output_format(self->run->given, files->output, from->format);
    if (self->run->list->names_derived)
        format = derived_format(self->run->given, files->output, from->format);
    if (!check_format(self->run->given, from->format, format, error) ||
        !input_gather(from, self->run->given->max_pixels, error))
        return false;
    if (!open_destination(self->run, files->output, to, error) ||
        (self->run->given->verify && codec_holds(format, STILL) && !output_hold_back(to, error)))
        return blame(result, files->output);
    if (!convert_frames(self, from, format, to->file))
        return ferror(to->file) && blame(result, files->output);
    return output_commit(to, error) || blame(result, files->output);
}

bool task_check_remake(task *self, const srcnn_image *shape, srcnn_error *error)
{
    const char *output = self->run->list->jobs[self->index].output;
    if (!file_set_has(&self->run->list->remakes, output) || os_status(output).is_empty)
        return true;
    probe earlier = probe_file(output);
    if (earlier.width == shape->width && earlier.height == shape->height)
        return true;
    self->result.culprit = output;
    return FAIL(error, SRCNN_ERROR_SYSTEM,
                "it is an input, and no earlier result, which would be %dx%d; rename it",
                shape->width, shape->height);
}

bool task_check_losses(const task *self, srcnn_error *error)
{
    const losses *lost = &self->result.lost;
    return !self->run->given->strict || lost->count == 0 ||
           FAIL_DATA(error, "refused by --strict: %s", lost->notes[0]);
}

/* Bands are kept from job to job, since fresh memory is slow, but not while memory is short. */
void task_book(task *self, size_t bytes)
{
    if (booking_try_prepare(&self->memory, bytes + feed_kept_bytes(self->bands)))
        return;
    feed_free(self->bands);
    booking_prepare(&self->memory, bytes);
}

void task_advance(task *self, double share)
{
    self->share_done += share;
    progress_advance(&self->run->news->bar, share);
}

const srcnn_model *task_choose_model(task *self, const picture *source)
{
    const model_pair *models = self->run->models;
    variant chosen = model_pair_choose(models, source);
    if (self->run->given->verbose)
        say("%s: model %s%s, as %s", self->run->list->jobs[self->index].input, models->name,
            chosen.is_for_worn ? "-jpeg" : "", chosen.reason);
    self->result.denoised = chosen.is_for_worn;
    return chosen.model;
}

void task_run(task *self)
{
    const job *files = &self->run->list->jobs[self->index];
    const settings *given = self->run->given;
    if (files->passed_over)
        note_loss(&self->result.lost, "passed over, as it has the name of another input's result");
    if (files->passed_over || is_skipped(given, files->output)) {
        self->result.verdict = SKIPPED;
        progress_skip(&self->run->news->bar);
        return;
    }
    if (!may_start_early(files) && !pipeline_upscaler(self->bands->line))
        return;
    double start = clock_seconds();
    input_file from = {0};
    output_file to = {0};
    if (convert(self, files, &from, &to))
        self->result.verdict = DONE;
    else if (is_skipped(given, files->output)) /* another run was faster */
        self->result = (outcome){.verdict = SKIPPED};
    output_close(&to);
    input_close(&from);
    booking_release(&self->memory);
    task_advance(self, 1 - self->share_done);
    self->result.seconds = clock_seconds() - start;
}
