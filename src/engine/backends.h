/* The table of backends, which names, options and the way on from a failure all follow. */
#pragma once

#include "engine/engine.h"

typedef struct backend_row {
    const char *name;
    engine *(*open)(const engine_host *host, srcnn_error *error);
    bool on_gpu;
    srcnn_backend successor; /* that AUTO goes on with, if this one's GPU fails */
} backend_row;

const backend_row *backend_row_of(srcnn_backend backend);
