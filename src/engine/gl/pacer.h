/* A driver resets a GPU that spends 2 s on one submission, and GPUs differ a thousandfold in speed.
 * So work goes in slices of rows, which start small and grow by the time that they took. Unlike a
 * change of tiles, slicing changes no sum, and so no byte depends on a clock. */
#pragma once

#include "image/resample.h"

/* Starts as all zeros. */
typedef struct pacer {
    double allowance;           /* multiply-adds for one submission */
    double timed_work, started; /* of the slice under way, if it is timed */
} pacer;

/* Submits the slice that was queued, and sets the next. The job has `rows` and `multiply_adds`:
 *     for (span slice = {0}; pacer_next(pace, &slice, rows, multiply_adds);) queue(slice); */
bool pacer_next(pacer *self, span *slice, int rows, double multiply_adds);
