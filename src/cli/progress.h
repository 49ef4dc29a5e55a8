/* The line at the foot of a terminal that shows how far long work has come. For any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    bool wanted;
    size_t total; /* jobs */
    pthread_mutex_t lock;
    double done, skipped, started, shown;
} progress;

void progress_start(progress *self, size_t total, bool wanted);

/* Adds a share of one job. */
void progress_advance(progress *self, double share);

/* Counts a job that took no work, and so says nothing of the time left. */
void progress_skip(progress *self);

/* For a video that is the only job. `expected` is 0 if its length is not known. */
void progress_show_frames(progress *self, long frames, long expected);

void progress_finish(progress *self);
