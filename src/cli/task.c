/* Opens and guards a job's two files. */
#include "cli/task.h"

#include "base/system.h"
#include "cli/naming.h"
#include "io/output.h"
#include "io/paths.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool may_replace(const batch *run)
{
    return !run->list->names_derived || run->given->overwrite;
}

static bool is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !output_is_direct(path) && !S_ISDIR(status.st_mode);
}

static bool check_destination(const batch *run, const char *path, srcnn_error *error)
{
    if (file_set_has(&run->list->inputs, path))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "it is an input, and those are never overwritten");
    return may_replace(run) || !is_taken(path) ||
           FAIL(error, SRCNN_ERROR_SYSTEM, "it exists; add --overwrite or --skip-existing");
}

static bool open_destination(const batch *run, const char *path, output_file *to,
                             srcnn_error *error)
{
    if (run->list->names_derived) {
        char *folder = path_folder(path, error);
        bool made = folder && make_folders(folder, error);
        free(folder);
        if (!made)
            return false;
    }
    return output_open(to, path, may_replace(run), error);
}

static bool blame(outcome *result, const char *culprit)
{
    result->culprit = culprit;
    return false;
}

static bool check_format(const codec *source, const codec *result, srcnn_error *error)
{
    if (source->is_video != result->is_video)
        return FAIL_DATA(error,
                         "%s cannot be written as %s; ffmpeg converts between videos and pictures",
                         source->name, result->name);
    return codec_check_writable(result, error);
}

static bool convert(task *self, const job *files, input_file *from, output_file *to)
{
    outcome *result = &self->result;
    srcnn_error *error = &result->error;
    if (!input_open(from, files->input, error))
        return false;
    const codec *format = output_format(self->run->given, files->output, from->format);
    if (!check_format(from->format, format, error))
        return false;
    if (!check_destination(self->run, files->output, error) ||
        !open_destination(self->run, files->output, to, error))
        return blame(result, files->output);
    if (format->is_video ? !upscale_video(self, from, to->file)
                         : !upscale_still(self, from, format, to->file))
        return blame(result, ferror(to->file) ? files->output : NULL);
    return output_commit(to, error) || blame(result, files->output);
}

void task_advance(task *self, double share)
{
    self->share_done += share;
    progress_advance(&self->run->news->bar, share);
}

const srcnn_model *task_choose_model(task *self, int jpeg_quality)
{
    const model_pair *models = self->run->models;
    if (self->run->given->verbose)
        model_pair_explain(models, self->run->list->jobs[self->index].input, jpeg_quality);
    const srcnn_model *chosen = model_pair_choose(models, jpeg_quality);
    self->result.denoised = chosen != models->clean;
    return chosen;
}

void task_run(task *self)
{
    const job *files = &self->run->list->jobs[self->index];
    if (self->run->given->skip_existing && is_taken(files->output)) {
        self->result.verdict = SKIPPED;
        progress_skip(&self->run->news->bar);
        return;
    }
    double start = clock_seconds();
    input_file from = {0};
    output_file to = {0};
    self->result.verdict = convert(self, files, &from, &to) ? DONE : FAILED;
    output_close(&to);
    input_close(&from);
    task_advance(self, 1 - self->share_done);
    self->result.seconds = clock_seconds() - start;
}
