#include "cli/upscale/jobs.h"

#include "base/hash.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/upscale/naming.h"
#include "cli/walk.h"
#include "io/files/os.h"
#include "io/files/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct gathering {
    job_list *list;
    const settings *given;
    const char *folder; /* where outputs go; NULL for beside their inputs */
} gathering;

/* FNV-1a, whose high bits are then stirred into its weak low ones. Workers of different versions
 * must agree on this, so it may never change. */
static int shard_of(const char *relative, int shard_count)
{
    uint64_t hash = hash_more(HASH_START, relative, strlen(relative));
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    return 1 + (int)((hash >> 32) % (uint64_t)shard_count);
}

static void job_free(job *self)
{
    free(self->input);
    free(self->output);
    free(self->second_choice);
}

static char *derive_name(const gathering *self, const char *input, const char *relative, stem kind,
                         srcnn_error *error)
{
    if (self->folder)
        return name_inside(self->given, self->folder, input, relative, kind, error);
    return name_beside(self->given, input, kind, error);
}

static bool name_output(const gathering *self, job *added, const char *relative, srcnn_error *error)
{
    if (!self->list->names_derived)
        return (added->output = text_format(error, "%s", self->given->output));
    if (!(added->output = derive_name(self, added->input, relative, BARE_STEM, error)))
        return false;
    return !may_keep_extension(added->input, added->output) ||
           (added->second_choice =
                derive_name(self, added->input, relative, WITH_EXTENSION, error));
}

static bool add_job(void *context, const char *input, const char *relative, srcnn_error *error)
{
    const gathering *self = context;
    const settings *given = self->given;
    job_list *list = self->list;
    job added = {.input = text_format(error, "%s", input),
                 .in_shard = shard_of(relative, given->shard_count) == given->shard};
    if (!added.input || !name_output(self, &added, relative, error) ||
        !buffer_append(&list->storage, &added, sizeof added, error)) {
        job_free(&added);
        return false;
    }
    list->jobs = (job *)list->storage.data;
    list->count++;
    return true;
}

static bool add_folder(job_list *list, const settings *given, const char *root, srcnn_error *error)
{
    char *derived = given->output ? NULL : folder_beside(given, root, error);
    gathering self = {
        .list = list, .given = given, .folder = given->output ? given->output : derived};
    size_t before = list->count;
    walk how = {.recursive = given->recursive,
                .avoided = self.folder,
                .found = add_job,
                .context = &self,
                .videos = given->videos};
    bool walked = self.folder && walk_folder(&how, root, error);
    free(derived);
    if (walked && list->count == before && !given->quiet)
        say("%s: no pictures here%s%s", root,
            given->recursive ? "" : "; -r looks in subfolders too",
            given->videos ? "" : "; --videos takes videos too");
    return walked;
}

static bool add_input(job_list *list, const settings *given, const char *input, srcnn_error *error)
{
    if (names_folder(input))
        return add_folder(list, given, input, error);
    if (list->names_derived && is_standard_or_descriptor(input))
        return FAIL_USAGE(error, "%s has no name to derive an output's from; give -o FILE or -o -",
                          input);
    gathering self = {.list = list, .given = given, .folder = given->output};
    return add_job(&self, input, path_name(input), error);
}

static bool check_usage(const settings *given, bool one_file, srcnn_error *error)
{
    const char *last = given->inputs[given->input_count - 1];
    if (given->input_count == 2 && !given->output && os_status(last).kind == FILE_MISSING &&
        codec_by_extension(path_extension(last)))
        return FAIL_USAGE(error, "%s does not exist; to write it, put -o before it", last);
    if (!one_file)
        return true;
    if (given->input_count > 1 || names_folder(last))
        return FAIL_USAGE(error, "-o %s is one file, and takes one input; end it in / for a folder",
                          given->output);
    if (given->json && output_shares(given->output, stdout))
        return FAIL_USAGE(error, "--json and the result cannot share standard output");
    /* Later on, one of our own files could have that number. */
    if (os_named_descriptor(given->output) > STDERR_FILENO &&
        os_status(given->output).kind == FILE_MISSING)
        return fail_errno(error, given->output);
    return codec_check_writable(output_format(given, given->output, NULL), error) ||
           FAIL_USAGE(error, "%s: %s", given->output, error->message);
}

static void tell_if_named_like_a_file(const char *folder)
{
    if (!is_folder(folder) && has_known_extension(folder))
        say("%s will be a folder; for one file, give one picture and a name such as result.png",
            folder);
}

/* An input that is passed over, and named like a_x2.jpg, may well be an earlier result. Under -o
 * it could be anything. */
static bool protect_inputs(job_list *self, const settings *given, srcnn_error *error)
{
    for (const job *next = self->jobs; next && next < self->jobs + self->count; next++) {
        file_set *kept = next->passed_over && !given->output ? &self->remakes : &self->inputs;
        if (!file_set_add(kept, next->input, error))
            return false;
    }
    if (!file_set_add(&self->inputs, last_model(given), error))
        return false;
    file_set_sort(&self->inputs);
    file_set_sort(&self->remakes);
    return true;
}

static bool count_inputs(job_list *self, srcnn_error *error)
{
    for (const job *next = self->jobs; next && next < self->jobs + self->count; next++) {
        if (next->repeated || next->passed_over)
            continue;
        if (self->input_count++ == 0 &&
            !(self->first_input = text_format(error, "%s", next->input)))
            return false;
    }
    return true;
}

static void keep_own_share(job_list *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->jobs[i].in_shard && !self->jobs[i].repeated)
            self->jobs[kept++] = self->jobs[i];
        else
            job_free(&self->jobs[i]);
    }
    self->count = kept;
}

bool job_list_make(job_list *self, const settings *given, srcnn_error *error)
{
    self->names_derived = !output_is_one_file(given);
    if (!check_usage(given, !self->names_derived, error))
        return false;
    for (int i = 0; i < given->input_count; i++)
        if (!add_input(self, given, given->inputs[i], error))
            return false;
    if (!find_conflicts(self->jobs, self->count, given, error) ||
        !protect_inputs(self, given, error) || !count_inputs(self, error))
        return false;
    keep_own_share(self);
    if (self->names_derived && given->output && !given->quiet)
        tell_if_named_like_a_file(given->output);
    return true;
}

void job_list_free(job_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        job_free(&self->jobs[i]);
    free(self->first_input);
    buffer_free(&self->storage);
    file_set_free(&self->inputs);
    file_set_free(&self->remakes);
}
