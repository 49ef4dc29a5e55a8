/* How much work a run is, which decides whether a GPU, or its matrix units, are worth starting.
 * Neither the count of cores nor the shard has a say, since those must never change a byte. */
#pragma once

#include "cli/upscale/jobs.h"

typedef struct workload {
    double multiply_adds; /* of all shards, taking every input to be like the first; 0 if unknown */
    bool is_small;        /* one still, which a single core finishes while a GPU starts */
} workload;

workload estimate_workload(const settings *given, const job_list *list, const srcnn_model *model);
