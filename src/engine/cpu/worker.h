/* One thread's work on one tile. */
#pragma once

#include "engine/cpu/kernel.h"
#include "engine/cpu/steps.h"
#include "engine/plan.h"

/* Memory that a thread keeps from tile to tile. Starts as all zeros. */
typedef struct worker {
    resampler luma, colour;
    buffer maps, tap_rows, pixels;
} worker;

bool worker_run_tile(worker *self, const kernel *code, const step_list *list, const tile *part,
                     srcnn_error *error);

void worker_free(worker *self);
