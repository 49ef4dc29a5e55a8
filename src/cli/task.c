/* Opens and guards a job's two files. */
#include "cli/task.h"

#include "base/system.h"
#include "io/output.h"
#include "io/paths.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool may_replace(const batch *run)
{
    return !run->list->names_derived || run->given->overwrite;
}

static bool check_destination(const batch *run, const char *path, srcnn_error *error)
{
    struct stat status;
    if (file_set_has(&run->list->inputs, path))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "it is an input, and those are never overwritten");
    return may_replace(run) || lstat(path, &status) != 0 ||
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

static bool convert(task *self, const job *files, input_file *from, output_file *to)
{
    outcome *result = &self->result;
    srcnn_error *error = &result->error;
    if (!input_open(from, files->input, error))
        return false;
    if (!check_destination(self->run, files->output, error) ||
        !open_destination(self->run, files->output, to, error))
        return blame(result, files->output);
    if (!upscale_still(self, from, to->file))
        return blame(result, ferror(to->file) ? files->output : NULL);
    return output_commit(to, error) || blame(result, files->output);
}

void task_advance(task *self, double share)
{
    self->share_done += share;
    progress_advance(&self->run->news->bar, share);
}

void task_run(task *self)
{
    double start = clock_seconds();
    input_file from = {0};
    output_file to = {0};
    self->result.verdict =
        convert(self, &self->run->list->jobs[self->index], &from, &to) ? DONE : FAILED;
    output_close(&to);
    input_close(&from);
    task_advance(self, 1 - self->share_done);
    self->result.seconds = clock_seconds() - start;
}
