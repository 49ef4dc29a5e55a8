/* An engine turns source pixels into finished pixels: grey or RGB, at one native scale, from and
 * to any sample type. Everything else is done once, above it. Its arguments are already checked. */
#pragma once

#include "base/pool.h"
#include "engine/plan.h"

/* A network as one engine has prepared it. Engines extend this struct, and the next. */
typedef struct program {
    tile_limits limits;
} program;

enum { DEVICE_NAME_SIZE = 256 };

typedef struct engine engine;
struct engine {
    srcnn_backend backend;
    char device[DEVICE_NAME_SIZE];

    /* On success or not, a program that `load` has set must be unloaded. */
    bool (*load)(engine *self, const network *net, program **loaded, srcnn_error *error);
    void (*unload)(engine *self, program *loaded);
    bool (*run)(engine *self, const program *loaded, const plan *band, srcnn_error *error);
    void (*close)(engine *self);

    /* Only in half precision. Has a program take a slower way that rounds less, if there is one. */
    bool (*refine)(program *loaded);

    /* Also only there: see srcnn_pin(). */
    bool (*pin)(engine *self, void *memory, size_t size);
    void (*unpin)(engine *self, void *memory);
};

/* What tells one GPU from another, in OpenGL and Vulkan alike. */
typedef struct device_identity {
    bool hardware;
    uint8_t uuid[16];
} device_identity;

/* What the upscaler lends an engine. */
typedef struct engine_host {
    const srcnn_options *options; /* only while the engine opens */
    pool *threads;
    srcnn_timings *timings;
    srcnn_backend wanted; /* what the options ask for, or the successor of one that failed */
    const device_identity *device; /* that the options name, for VULKAN; else NULL */
} engine_host;

engine *reference_engine_open(const engine_host *host, srcnn_error *error);
engine *cpu_engine_open(const engine_host *host, srcnn_error *error);

/* Opens compute or fragment, as the host wants. Fails as UNAVAILABLE if no device suits. */
engine *gl_engine_open(const engine_host *host, srcnn_error *error);

/* Of a device as srcnn_describe_device() numbers them. */
bool gl_identify_device(int index, device_identity *identity, srcnn_error *error);

/* Fails as UNAVAILABLE if no device has matrix units. */
engine *vulkan_engine_open(const engine_host *host, srcnn_error *error);
