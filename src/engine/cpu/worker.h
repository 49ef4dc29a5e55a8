/* One thread's work on one tile. */
#pragma once

#include "engine/cpu/ends.h"
#include "engine/cpu/packing.h"

/* Memory that a thread keeps from tile to tile. Starts as all zeros. */
typedef struct worker {
    tile_ends ends;
    buffer rings, maps, tap_rows;
} worker;

bool worker_run_tile(worker *self, const kernel *code, const packed_network *net, const tile *part,
                     srcnn_error *error);

void worker_free(worker *self);
