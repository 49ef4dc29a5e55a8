#include "api/upscaler.h"

#include "api/blackout.h"
#include "api/spot_check.h"
#include "base/numbers.h"
#include "base/system.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 1024 };

const char *srcnn_version(void)
{
    return SRCNN_VERSION;
}

const char *srcnn_backend_name(srcnn_backend backend)
{
    static const char *const names[] = {"auto", "gpu", "compute", "fragment", "cpu", "reference"};
    return (unsigned)backend < COUNT_OF(names) ? names[backend] : NULL;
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
    srcnn_backend backend = self->info.backend;
    return backend == SRCNN_BACKEND_COMPUTE || backend == SRCNN_BACKEND_FRAGMENT;
}

/* AUTO goes from compute to fragment to the CPU. `info` names the engine that failed, if one has.
 */
static engine *next_engine(srcnn_upscaler *self, srcnn_error *error)
{
    engine_host host = {.options = &self->options,
                        .threads = self->threads,
                        .timings = &self->info.timings,
                        .compute_failed = self->info.backend == SRCNN_BACKEND_COMPUTE};
    if (self->options.backend == SRCNN_BACKEND_REFERENCE)
        return reference_engine_open(&host, error);
    if (self->options.backend == SRCNN_BACKEND_CPU || self->info.backend == SRCNN_BACKEND_FRAGMENT)
        return cpu_engine_open(&host, error);
    if (!may_fall_back(self))
        return gl_engine_open(&host, error);
    engine *gpu = gl_engine_open(&host, host.compute_failed ? NULL : &self->fallback);
    if (gpu)
        return gpu;
    self->info.fallback_reason = self->fallback.message;
    return cpu_engine_open(&host, error);
}

static bool open_engine(srcnn_upscaler *self, srcnn_error *error)
{
    double start = clock_seconds();
    self->engine = next_engine(self, error);
    if (!self->engine)
        return false;
    self->info.backend = self->engine->backend;
    self->info.device = memcpy(self->device, self->engine->device, sizeof self->device);
    self->info.timings.context += clock_seconds() - start;
    return true;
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
    if (self->threads && keep_options(self, &options, error) && open_engine(self, error))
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

static void forget(srcnn_upscaler *self, kept_program *kept)
{
    if (kept->loaded)
        self->engine->unload(self->engine, kept->loaded);
    *kept = (kept_program){0};
}

static void close_engine(srcnn_upscaler *self)
{
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        forget(self, &self->programs[i]);
    if (self->engine)
        self->engine->close(self->engine);
    self->engine = NULL;
}

void srcnn_close(srcnn_upscaler *self)
{
    if (!self || !check_process(self, NULL)) /* a child would wait for threads that it lacks */
        return;
    close_engine(self);
    pool_destroy(self->threads);
    free(self->cache_folder);
    free(self);
}

const srcnn_info *srcnn_get_info(const srcnn_upscaler *self)
{
    return &self->info;
}

static kept_program *program_for(srcnn_upscaler *self, const network *net, srcnn_error *error)
{
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        if (self->programs[i].network_id == net->id)
            return &self->programs[i];

    kept_program *oldest = &self->programs[self->next_program];
    self->next_program = (self->next_program + 1) % KEPT_PROGRAMS;
    forget(self, oldest);
    if (self->engine->load(self->engine, net, &oldest->loaded, error))
        oldest->network_id = net->id;
    else
        forget(self, oldest);
    return oldest->loaded ? oldest : NULL;
}

static bool run_band(srcnn_upscaler *self, const network *net, const srcnn_image *source, int y,
                     const srcnn_image *result, srcnn_error *error)
{
    kept_program *kept = program_for(self, net, error);
    if (!kept)
        return false;
    tile_limits limits = kept->loaded->limits;
    if (self->options.tile) {
        limits.width = min_int(limits.width, self->options.tile);
        limits.height = min_int(limits.height, self->options.tile);
    }
    plan band = plan_make(net, source, 0, y, result, limits);
    if (!self->engine->run(self->engine, kept->loaded, &band, error))
        return false;
    if (!is_on_gpu(self))
        return true;
    return rule_out_blackout(&band, error) &&
           (!may_fall_back(self) || kept->trusted ||
            spot_check(&band, self->threads, &kept->trusted, error));
}

static bool fall_back(srcnn_upscaler *self, srcnn_error *cause)
{
    error_set(&self->fallback, cause->status, "the %s backend failed: %s",
              srcnn_backend_name(self->info.backend), cause->message);
    self->info.fallback_reason = self->fallback.message;
    close_engine(self);
    return open_engine(self, cause);
}

bool upscaler_run(srcnn_upscaler *self, const network *net, const srcnn_image *source, int y,
                  const srcnn_image *result, srcnn_error *error)
{
    while (self->breakdown.status == SRCNN_OK) {
        srcnn_error cause;
        if (run_band(self, net, source, y, result, &cause))
            return true;
        if (cause.status != SRCNN_ERROR_DEVICE)
            return fail_with(error, &cause);
        if (!may_fall_back(self) || !is_on_gpu(self) || !fall_back(self, &cause))
            self->breakdown = cause;
    }
    return fail_with(error, &self->breakdown);
}
