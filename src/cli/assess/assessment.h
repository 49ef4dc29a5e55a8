/* What compare and eval share: their files, and where their findings go. */
#pragma once

#include "base/pool.h"
#include "cli/assess/listing.h"
#include "cli/assess/page.h"
#include "cli/file_set.h"
#include "cli/progress.h"
#include "cli/settings.h"

/* Enough that the report, which rounds the lines again, shows the digits that the table does. */
enum { SCORE_DECIMALS = 12 };

typedef struct assessment {
    const settings *given;
    listing inputs;
    listing sources; /* of --sources, sorted; the operand is the place of a scale in the list */
    file_set protected;
    pool *threads;
    page report;
    progress bar;
    size_t failures;
    bool has_figures, lines_lost;
} assessment;

/* Lists the operands, and opens the report. End the assessment even if this fails. */
bool assessment_start(assessment *self, const settings *given, srcnn_error *error);

/* Opens a file that is none of the inputs, and names it in an error. Close it even then. */
bool assessment_create(const assessment *self, output_file *to, const char *path,
                       replacing replaces, srcnn_error *error);

/* Warns of what reading it lost, and names it in an error. Free the picture even then. */
bool assessment_load(const assessment *self, picture *to, const char *path, srcnn_error *error);

/* Hands a line to --json and --report, and frees it. */
void assessment_publish(assessment *self, cJSON *line, bool complete);

/* Starts an input's line. A `failure`, unless it is NULL, is also counted and told. */
cJSON *assessment_line(assessment *self, const char *input, const srcnn_error *failure);

/* `stop` is what ended the work early, or NULL. Returns the exit status. */
int assessment_end(assessment *self, const srcnn_error *stop);
