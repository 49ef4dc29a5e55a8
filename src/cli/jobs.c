#include "cli/jobs.h"

#include "base/text.h"
#include "cli/naming.h"
#include "cli/options.h"
#include "io/paths.h"

#include <stdlib.h>
#include <unistd.h>

/* Takes over `output`, which is NULL if making it failed. */
static bool add_job(job_list *self, const char *input, char *output, srcnn_error *error)
{
    job added = {.input = output ? text_format(error, "%s", input) : NULL};
    added.output = output;
    if (!added.input || !buffer_append(&self->storage, &added, sizeof added, error)) {
        free(added.input);
        free(added.output);
        return false;
    }
    self->jobs = (job *)self->storage.data;
    self->count++;
    return true;
}

static bool add_file(job_list *self, const settings *given, const char *input, srcnn_error *error)
{
    char *output = !self->names_derived ? text_format(error, "%s", given->output)
                   : given->output
                       ? name_inside(given, given->output, input, path_name(input), error)
                       : name_beside(given, input, error);
    return add_job(self, input, output, error);
}

static bool check_usage(const settings *given, bool one_file, srcnn_error *error)
{
    const char *last = given->inputs[given->input_count - 1];
    if (given->input_count == 2 && !given->output && access(last, F_OK) != 0 &&
        codec_by_extension(path_extension(last)))
        return FAIL_USAGE(error, "%s does not exist; to write it, put -o before it", last);
    if (!one_file)
        return true;
    if (given->input_count > 1 || is_folder(last))
        return FAIL_USAGE(error, "-o %s is one file, and takes one input; end it in / for a folder",
                          given->output);
    return codec_check_writable(output_format(given, given->output, NULL), error) ||
           FAIL_USAGE(error, "%s: %s", given->output, error->message);
}

bool job_list_make(job_list *self, const settings *given, srcnn_error *error)
{
    self->names_derived = !output_is_one_file(given);
    if (!check_usage(given, !self->names_derived, error))
        return false;
    for (int i = 0; i < given->input_count; i++)
        if (!add_file(self, given, given->inputs[i], error))
            return false;
    for (size_t i = 0; i < self->count; i++)
        if (!file_set_add(&self->inputs, self->jobs[i].input, error))
            return false;
    if (!file_set_add(&self->inputs, last_model(given), error))
        return false;
    file_set_sort(&self->inputs);
    return true;
}

void job_list_free(job_list *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->jobs[i].input);
        free(self->jobs[i].output);
    }
    buffer_free(&self->storage);
    file_set_free(&self->inputs);
}
