#include "cli/assess/assessment.h"

#include "base/numbers.h"
#include "base/text.h"
#include "cli/assess/pairing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json.h"
#include "io/picture_file.h"

#include <stdlib.h>
#include <string.h>

static bool list_sources(assessment *self, int round, srcnn_error *error)
{
    const settings *given = self->given;
    const char *pattern = given->sources, *mark = strstr(pattern, "{}");
    char *path = mark ? text_format(error, "%.*s%g%s", (int)(mark - pattern), pattern,
                                    given->scales[round], mark + 2)
                      : text_format(error, "%s", pattern);
    bool added = path && listing_add(&self->sources, round, path, given->recursive, NULL, error);
    free(path);
    return added;
}

static bool protect(assessment *self, const listing *files, srcnn_error *error)
{
    for (size_t i = 0; i < files->count; i++)
        if (!file_set_add(&self->protected, files->files[i].path, error))
            return false;
    return true;
}

static bool list_inputs(assessment *self, srcnn_error *error)
{
    const settings *given = self->given;
    for (int i = 0; i < given->input_count; i++)
        if (!listing_add(&self->inputs, i, given->inputs[i], given->recursive, given->diff, error))
            return false;
    for (int round = 0; given->sources && round < max_int(1, given->scale_count); round++)
        if (!list_sources(self, round, error))
            return false;
    if (given->sources)
        sort_by_stem(&self->sources);
    if (!protect(self, &self->inputs, error) || !protect(self, &self->sources, error))
        return false;
    for (int i = 0; i < given->model_count; i++)
        if (!file_set_add(&self->protected, given->models[i], error))
            return false;
    file_set_sort(&self->protected);
    return true;
}

static bool start_report(assessment *self, srcnn_error *error)
{
    const settings *given = self->given;
    if (!assessment_create(self, &self->report.to, given->report, REPLACE_ANY, error))
        return false;
    char *title = text_format(
        error, "%s%s%s%s", given->inputs[0], given->input_count > 1 ? ", " : "",
        given->input_count > 1 ? given->inputs[1] : "", given->input_count > 2 ? " and more" : "");
    if (!title)
        return false;
    cJSON *run = cJSON_CreateObject();
    bool complete = json_add_text(run, "command", commands[given->command].name) &&
                    json_add_text(run, "title", title) &&
                    json_add_number(run, "jpeg", given->jpeg, 0) &&
                    json_add_text(run, "sources", given->sources) &&
                    json_add_number(run, "tolerance", given->tolerance, SCORE_DECIMALS);
    page_start(&self->report, complete ? run : NULL);
    cJSON_Delete(run);
    free(title);
    return true;
}

bool assessment_start(assessment *self, const settings *given, srcnn_error *error)
{
    *self = (assessment){.given = given, .threads = pool_create(given->threads, error)};
    return self->threads && list_inputs(self, error) &&
           (!given->report || start_report(self, error));
}

bool assessment_create(const assessment *self, output_file *to, const char *path,
                       replacing replaces, srcnn_error *error)
{
    return (file_set_spares(&self->protected, path, error) &&
            output_open(to, path, replaces, error)) ||
           fail_about(path, error);
}

bool assessment_load(const assessment *self, picture *to, const char *path, srcnn_error *error)
{
    losses lost = {0};
    if (!picture_load(to, path, self->given->max_pixels, &lost, error))
        return fail_about(path, error);
    for (int i = 0; !self->given->quiet && i < lost.count; i++)
        say("%s: warning: %s", path, lost.notes[i]);
    return true;
}

void assessment_publish(assessment *self, cJSON *line, bool complete)
{
    self->has_figures |= cJSON_HasObjectItem(line, "psnr");
    page_add_line(&self->report, complete ? line : NULL);
    if (self->given->json)
        self->lines_lost |= !json_print(line, complete);
    else
        cJSON_Delete(line);
}

cJSON *assessment_line(assessment *self, const char *input, const srcnn_error *failure)
{
    if (failure) {
        self->failures++;
        say("%s", failure->message);
    }
    cJSON *line = cJSON_CreateObject();
    if (json_add_text(line, "input", input) &&
        json_add_text(line, "status", failure ? "failed" : "ok") &&
        json_add_text(line, "error", failure ? failure->message : NULL))
        return line;
    cJSON_Delete(line);
    return NULL;
}

int assessment_end(assessment *self, const srcnn_error *stop)
{
    srcnn_error error;
    progress_finish(&self->bar);
    bool is_empty = !self->has_figures && self->failures > 0; /* and not worth an earlier report */
    if (!stop && !is_empty && !page_finish(&self->report, &error)) {
        fail_about(self->given->report, &error);
        stop = &error;
    }
    if (self->lines_lost)
        say("cannot write all JSON lines to standard output");
    page_close(&self->report);
    pool_destroy(self->threads);
    file_set_free(&self->protected);
    listing_free(&self->inputs);
    listing_free(&self->sources);
    if (stop)
        return give_up(stop);
    return self->failures || self->lines_lost ? EXIT_FAILURE : EXIT_SUCCESS;
}
