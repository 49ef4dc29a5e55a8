/* The list of what to read and where to write it, settled before any work. */
#pragma once

#include "cli/file_set.h"
#include "cli/settings.h"

typedef struct job {
    char *input, *output;
    char *second_choice; /* for an output whose name another job wants too, or NULL */
    bool in_shard;
    bool repeated;    /* another job is the same */
    bool passed_over; /* its input is another job's output */
} job;

typedef struct job_list {
    job *jobs;
    size_t count;
    bool names_derived; /* else the user named the one output */
    file_set inputs;    /* the files that no output may replace, in any shard */
    file_set remakes;   /* the inputs that an output may replace, if they have its size */
    char *first_input;  /* of those that are enlarged, in any shard; NULL if there is none */
    size_t input_count; /* of the same */
    buffer storage;
} job_list;

/* Fills a zeroed list, which must be freed even if this fails. Wrong usage is an ARGUMENT error. */
bool job_list_make(job_list *self, const settings *given, srcnn_error *error);
void job_list_free(job_list *self);

/* Gives jobs their second choices where those help, and marks the jobs that need no doing. Fails,
 * having named them, if others share an output. */
bool find_conflicts(job *jobs, size_t count, const settings *given, srcnn_error *error);
