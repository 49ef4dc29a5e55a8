/* One job, in one worker's hands. */
#pragma once

#include "base/budget.h"
#include "cli/models.h"
#include "cli/upscale/feed.h"
#include "cli/upscale/report.h"

/* What all workers share. */
typedef struct batch {
    const settings *given;
    const job_list *list;
    const model_pair *models;
    report *news;
    int threads_each; /* that a job may start for itself */
} batch;

typedef struct task {
    const batch *run;
    size_t index;
    feed *bands;
    booking memory; /* released when the job ends */
    outcome result;
    double share_done;
} task;

/* Does the job, and fills in the outcome. */
void task_run(task *self);

/* Fails if the output is an input too, unless it has the size of the result, as an earlier one
 * would. */
bool task_check_remake(task *self, const srcnn_image *shape, srcnn_error *error);

/* Fails under --strict, if anything has been lost so far. */
bool task_check_losses(const task *self, srcnn_error *error);

/* Waits until the job may take `bytes` of memory for its source. */
void task_book(task *self, size_t bytes);

/* Counts a share of the job as done. */
void task_advance(task *self, double share);

/* The model for a decoded page, or for all frames by the first. */
const srcnn_model *task_choose_model(task *self, const picture *source);
