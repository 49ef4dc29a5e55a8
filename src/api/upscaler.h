/* An open engine, and the networks that it has prepared. */
#pragma once

#include "engine/engine.h"

#include <sys/types.h>

enum { KEPT_PROGRAMS = 8 };

typedef struct kept_program {
    uint64_t network_id;
    program *loaded;
} kept_program;

struct srcnn_upscaler {
    srcnn_info info;
    pid_t process; /* that opened it */
    pool *threads;
    engine *engine;
    int tile;
    srcnn_error fallback;  /* why there is no GPU */
    srcnn_error breakdown; /* once a device has failed, nothing that it yields can be trusted */
    kept_program programs[KEPT_PROGRAMS];
    int next_program;
};

/* Fails after fork(), which copies neither the upscaler's threads nor its driver's. */
bool check_process(const srcnn_upscaler *self, srcnn_error *error);

/* Fills `result` with the cells of `source` from row `y` on. */
bool upscaler_run(srcnn_upscaler *self, const network *net, const srcnn_image *source, int y,
                  const srcnn_image *result, srcnn_error *error);

/* Copies a caller's struct that begins with its size, which may be older or newer than ours. */
bool copy_sized(void *ours, size_t our_size, const void *theirs, srcnn_error *error);
