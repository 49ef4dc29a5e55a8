/* An open engine, and the networks that it has prepared. */
#pragma once

#include "engine/engine.h"

#include <sys/types.h>

enum { KEPT_PROGRAMS = 8 };

typedef struct kept_program {
    uint64_t network_id;
    program *loaded;
    bool trusted; /* a result of it has been held against the CPU's */
} kept_program;

struct srcnn_upscaler {
    srcnn_info info;
    pid_t process; /* that opened it */
    pool *threads;
    engine *engine;
    srcnn_options options; /* the caller's, which point to the next two instead */
    srcnn_gl_provider gl_provider;
    char *cache_folder;
    char device[DEVICE_NAME_SIZE];
    srcnn_error fallback;  /* why the engine is not the first choice */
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
