/* The choice of an engine, and the way on when one fails. */
#pragma once

#include "api/runner.h"

#include <sys/types.h>

struct srcnn_upscaler {
    srcnn_info info;
    pid_t process; /* that opened it */
    pool *threads;
    runner half, full; /* by their precision; where the first is open, the second opens on demand */
    srcnn_options options; /* the caller's, which point to the next two instead */
    srcnn_gl_provider gl_provider;
    char *cache_folder;
    char device[DEVICE_NAME_SIZE];
    srcnn_error fallback;  /* why the engine is not the first choice */
    srcnn_error breakdown; /* once a device has failed, nothing that it yields can be trusted */
};

/* Fails after fork(), which copies neither the upscaler's threads nor its driver's. */
bool check_process(const srcnn_upscaler *self, srcnn_error *error);

/* For `result` to be filled with the cells of `source` from row `y` on. */
typedef struct band_order {
    const network *network;
    srcnn_image source, result;
    int y;
    bool is_deep; /* what is made of the result will have more than 8 bits */
} band_order;

bool upscaler_run(srcnn_upscaler *self, const band_order *order, srcnn_error *error);

/* Copies a caller's struct that begins with its size, which may be older or newer than ours. */
bool copy_sized(void *ours, size_t our_size, const void *theirs, srcnn_error *error);
