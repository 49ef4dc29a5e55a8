#include "api/upscaler.h"

#include "api/spot_check.h"
#include "api/test_card.h"
#include "base/numbers.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/backends.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 1024 };

const char *srcnn_version(void)
{
    return SRCNN_VERSION;
}

int srcnn_default_threads(void)
{
    return min_int(usable_cores(), MAX_THREADS);
}

bool copy_sized(void *ours, size_t our_size, const void *theirs, srcnn_error *error)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    if (their_size < sizeof their_size)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "a struct's `size` must be set to its sizeof");
    for (size_t i = our_size; i < their_size; i++)
        if (((const uint8_t *)theirs)[i] != 0)
            return FAIL(error, SRCNN_ERROR_ARGUMENT,
                        "a struct asks for more than libsrcnn %s knows", SRCNN_VERSION);
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    return true;
}

static bool check_options(const srcnn_options *options, srcnn_error *error)
{
    if (!srcnn_backend_name(options->backend))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "there is no backend %d", (int)options->backend);
    if ((unsigned)options->precision > SRCNN_PRECISION_FULL)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "there is no precision %d",
                    (int)options->precision);
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the limit is %d threads", MAX_THREADS);
    return options->tile >= 0 || FAIL(error, SRCNN_ERROR_ARGUMENT, "the tile size is negative");
}

static bool keep_options(srcnn_upscaler *self, const srcnn_options *options, srcnn_error *error)
{
    self->options = *options;
    if (options->gl_provider) {
        self->gl_provider = *options->gl_provider;
        self->options.gl_provider = &self->gl_provider;
    }
    if (!options->cache_folder)
        return true;
    self->cache_folder = text_format(error, "%s", options->cache_folder);
    self->options.cache_folder = self->cache_folder;
    return self->cache_folder != NULL;
}

static bool may_fall_back(const srcnn_upscaler *self)
{
    return self->options.backend == SRCNN_BACKEND_AUTO && !self->options.use_device;
}

static bool is_on_gpu(const srcnn_upscaler *self)
{
    return backend_row_of(self->info.backend)->on_gpu;
}

static engine *open_backend(srcnn_upscaler *self, srcnn_backend wanted, srcnn_error *error)
{
    engine_host host = {.options = &self->options,
                        .threads = self->threads,
                        .timings = &self->info.timings,
                        .wanted = wanted};
    return backend_row_of(wanted)->open(&host, error);
}

/* AUTO takes the CPU in place of a GPU that does not open, and keeps the first reason for that. */
static engine *open_or_take_cpu(srcnn_upscaler *self, srcnn_backend wanted, srcnn_error *error)
{
    if (!may_fall_back(self) || wanted == SRCNN_BACKEND_VULKAN || !backend_row_of(wanted)->on_gpu)
        return open_backend(self, wanted, error);
    engine *gpu = open_backend(self, wanted, self->info.fallback_reason ? NULL : &self->fallback);
    if (gpu)
        return gpu;
    self->info.fallback_reason = self->fallback.message;
    return open_backend(self, SRCNN_BACKEND_CPU, error);
}

/* Other threads may read `info`, so it is written only when the engine changes. */
static void announce(srcnn_upscaler *self, const engine *running)
{
    if (self->info.backend == running->backend)
        return;
    self->info.backend = running->backend;
    self->info.device = memcpy(self->device, running->device, sizeof self->device);
}

static bool open_engine(srcnn_upscaler *self, srcnn_backend wanted, srcnn_error *error)
{
    double start = clock_seconds();
    engine *opened = open_or_take_cpu(self, wanted, error);
    if (!opened)
        return false;
    runner *place = opened->backend == SRCNN_BACKEND_VULKAN ? &self->half : &self->full;
    place->engine = opened;
    announce(self, opened);
    self->info.timings.context += clock_seconds() - start;
    return true;
}

static bool need_full_precision(srcnn_upscaler *self, const char *reason, srcnn_error *error)
{
    self->info.precision_reason = reason;
    return self->full.engine || open_engine(self, SRCNN_BACKEND_COMPUTE, error) ||
           fail_about(reason, error);
}

/* On an H100, OpenGL does this much in 0.15 s. That covers Vulkan's start and the test card. */
static bool matrix_units_pay(const srcnn_options *options)
{
    const double LEAST_MULTIPLY_ADDS = 3e12;
    bool may_choose =
        options->backend == SRCNN_BACKEND_AUTO || options->backend == SRCNN_BACKEND_GPU;
    return may_choose && options->expected_multiply_adds >= LEAST_MULTIPLY_ADDS;
}

static bool open_first_engine(srcnn_upscaler *self, srcnn_error *error)
{
    const srcnn_options *options = &self->options;
    bool pays = matrix_units_pay(options);
    if (options->precision == SRCNN_PRECISION_FULL &&
        (pays || options->backend == SRCNN_BACKEND_VULKAN))
        return need_full_precision(self, "full precision was asked for", error);
    return (pays && open_engine(self, SRCNN_BACKEND_VULKAN, NULL)) ||
           open_engine(self, options->backend, error);
}

srcnn_upscaler *srcnn_open(const srcnn_options *given, srcnn_error *error)
{
    srcnn_options options = {0};
    if (given &&
        !(copy_sized(&options, sizeof options, given, error) && check_options(&options, error)))
        return NULL;
    srcnn_upscaler *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->process = getpid();
    self->threads = pool_create(options.threads ? options.threads : srcnn_default_threads(), error);
    if (self->threads && keep_options(self, &options, error) && open_first_engine(self, error))
        return self;
    srcnn_close(self);
    return NULL;
}

bool check_process(const srcnn_upscaler *self, srcnn_error *error)
{
    return self->process == getpid() ||
           FAIL(error, SRCNN_ERROR_ARGUMENT,
                "the upscaler was opened before fork(); open another in this process");
}

void srcnn_close(srcnn_upscaler *self)
{
    if (!self || !check_process(self, NULL)) /* a child would wait for threads that it lacks */
        return;
    runner_close(&self->half);
    runner_close(&self->full);
    pool_destroy(self->threads);
    free(self->cache_folder);
    free(self);
}

const srcnn_info *srcnn_get_info(const srcnn_upscaler *self)
{
    return &self->info;
}

/* NULL if there is none to be used now. */
static engine *pinning_engine(const srcnn_upscaler *self)
{
    return self && check_process(self, NULL) ? self->half.engine : NULL;
}

bool srcnn_pin(srcnn_upscaler *self, void *memory, size_t size)
{
    engine *gpu = pinning_engine(self);
    return gpu && memory && size > 0 && gpu->pin(gpu, memory, size);
}

void srcnn_unpin(srcnn_upscaler *self, void *memory)
{
    engine *gpu = pinning_engine(self);
    if (gpu)
        gpu->unpin(gpu, memory);
}

static const kept_program *vetted_program(srcnn_upscaler *self, const network *net,
                                          srcnn_error *error)
{
    engine *half = self->half.engine;
    kept_program *kept = runner_program(&self->half, net, error);
    while (kept && !kept->vetted &&
           run_test_card(half, kept->loaded, net, self->threads, &kept->spoiled, error))
        kept->vetted = !kept->spoiled || !half->refine(kept->loaded);
    if (kept && kept->vetted)
        return kept;
    announce(self, half); /* as the engine that failed */
    return NULL;
}

/* The choice rests on the order alone, so that no picture's bytes depend on those before it. */
static runner *runner_for(srcnn_upscaler *self, const band_order *order, srcnn_error *error)
{
    if (!self->half.engine)
        return &self->full;
    const char *reason = "the result has more than 8 bits";
    if (!order->is_deep) {
        const kept_program *kept = vetted_program(self, order->network, error);
        if (!kept)
            return NULL;
        reason = kept->spoiled ? "half precision would spoil this model" : NULL;
    }
    if (reason)
        return need_full_precision(self, reason, error) ? &self->full : NULL;
    self->info.precision_reason = NULL;
    return &self->half;
}

static bool run_band(srcnn_upscaler *self, const band_order *order, srcnn_error *error)
{
    runner *chosen = runner_for(self, order, error);
    if (!chosen)
        return false;
    announce(self, chosen->engine);
    kept_program *kept = runner_program(chosen, order->network, error);
    if (!kept)
        return false;
    tile_limits limits = kept->loaded->limits;
    if (self->options.tile) {
        limits.width = min_int(limits.width, self->options.tile);
        limits.height = min_int(limits.height, self->options.tile);
    }
    plan band = plan_make(order->network, &order->source, 0, order->y, &order->result, limits);
    if (!chosen->engine->run(chosen->engine, kept->loaded, &band, error))
        return false;
    return !is_on_gpu(self) || !may_fall_back(self) || kept->trusted ||
           spot_check(&band, self->threads, &kept->trusted, error);
}

static bool fall_back(srcnn_upscaler *self, srcnn_error *cause)
{
    error_set(&self->fallback, cause->status, "the %s backend failed: %s",
              srcnn_backend_name(self->info.backend), cause->message);
    self->info.fallback_reason = self->fallback.message;
    bool was_half = self->info.backend == SRCNN_BACKEND_VULKAN;
    runner_close(was_half ? &self->half : &self->full);
    return self->full.engine ||
           open_engine(self, backend_row_of(self->info.backend)->successor, cause);
}

bool upscaler_run(srcnn_upscaler *self, const band_order *order, srcnn_error *error)
{
    while (self->breakdown.status == SRCNN_OK) {
        srcnn_error cause;
        if (run_band(self, order, &cause))
            return true;
        if (cause.status != SRCNN_ERROR_DEVICE)
            return fail_with(error, &cause);
        if (!may_fall_back(self) || !is_on_gpu(self) || !fall_back(self, &cause))
            self->breakdown = cause;
    }
    return fail_with(error, &self->breakdown);
}
