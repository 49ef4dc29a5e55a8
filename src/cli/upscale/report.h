/* Tells the user how each job ended, and how the run did. Any thread may call it. */
#pragma once

#include "cli/progress.h"
#include "cli/upscale/jobs.h"
#include "cli/upscale/verifier.h"

#include <stdatomic.h>

typedef enum verdict { FAILED, DONE, SKIPPED, VERDICT_COUNT } verdict;

typedef struct outcome {
    verdict verdict;
    srcnn_error error;
    const char *culprit; /* the file that the error is about, if that is not the input */
    losses lost;
    int width, height; /* of the result's first frame, once known */
    bool denoised;
    _Atomic srcnn_backend backend; /* that filled its latest band; AUTO if none has */
    verification verified;
    long frames; /* or pages; 0 for a still */
    double seconds, decoding, encoding;
} outcome;

typedef struct report {
    const settings *given;
    _Atomic srcnn_backend backend; /* auto may leave one for another */
    const srcnn_timings *timings;
    progress bar;
    pthread_mutex_t lock;
    size_t counts[VERDICT_COUNT];
    buffer failures; /* their messages, each ending in a NUL */
    bool json_lost;
    atomic_bool hinted; /* at -m nearest */
    double decoding, encoding, megapixels;
} report;

/* `backend` and `timings` must be set before any job is reported. */
void report_start(report *self, const settings *given, size_t job_count);
void report_job(report *self, const job *ended, const outcome *result);

/* Returns whether all went well. */
bool report_finish(report *self);
