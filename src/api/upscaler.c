#include "api/upscaler.h"

#include "api/blackout.h"
#include "base/numbers.h"
#include "base/system.h"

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

static engine *open_engine(srcnn_upscaler *self, const srcnn_options *options, srcnn_error *error)
{
    engine_host host = {options, self->threads, &self->info.timings};
    if (options->backend == SRCNN_BACKEND_REFERENCE)
        return reference_engine_open(&host, error);
    if (options->backend == SRCNN_BACKEND_CPU)
        return cpu_engine_open(&host, error);
    if (options->backend != SRCNN_BACKEND_AUTO || options->use_device)
        return gl_engine_open(&host, error);

    engine *gpu = gl_engine_open(&host, &self->fallback);
    if (gpu)
        return gpu;
    self->info.fallback_reason = self->fallback.message;
    return cpu_engine_open(&host, error);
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

    double start = clock_seconds();
    self->process = getpid();
    self->tile = options.tile;
    self->threads = pool_create(options.threads ? options.threads : srcnn_default_threads(), error);
    self->engine = self->threads ? open_engine(self, &options, error) : NULL;
    if (!self->engine) {
        srcnn_close(self);
        return NULL;
    }
    self->info.backend = self->engine->backend;
    self->info.device = self->engine->device;
    self->info.timings.context = clock_seconds() - start;
    return self;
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

void srcnn_close(srcnn_upscaler *self)
{
    if (!self || !check_process(self, NULL)) /* a child would wait for threads that it lacks */
        return;
    if (self->engine) {
        for (int i = 0; i < KEPT_PROGRAMS; i++)
            forget(self, &self->programs[i]);
        self->engine->close(self->engine);
    }
    pool_destroy(self->threads);
    free(self);
}

const srcnn_info *srcnn_get_info(const srcnn_upscaler *self)
{
    return &self->info;
}

static const program *program_for(srcnn_upscaler *self, const network *net, srcnn_error *error)
{
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        if (self->programs[i].network_id == net->id)
            return self->programs[i].loaded;

    kept_program *oldest = &self->programs[self->next_program];
    self->next_program = (self->next_program + 1) % KEPT_PROGRAMS;
    forget(self, oldest);
    if (self->engine->load(self->engine, net, &oldest->loaded, error))
        oldest->network_id = net->id;
    else
        forget(self, oldest);
    return oldest->loaded;
}

static bool run_band(srcnn_upscaler *self, const network *net, const srcnn_image *source, int y,
                     const srcnn_image *result, srcnn_error *error)
{
    const program *loaded = program_for(self, net, error);
    if (!loaded)
        return false;
    tile_limits limits = loaded->limits;
    if (self->tile) {
        limits.width = min_int(limits.width, self->tile);
        limits.height = min_int(limits.height, self->tile);
    }
    plan band = plan_make(net, source, 0, y, result, limits);
    bool on_gpu =
        self->info.backend == SRCNN_BACKEND_COMPUTE || self->info.backend == SRCNN_BACKEND_FRAGMENT;
    return self->engine->run(self->engine, loaded, &band, error) &&
           (!on_gpu || rule_out_blackout(&band, error));
}

bool upscaler_run(srcnn_upscaler *self, const network *net, const srcnn_image *source, int y,
                  const srcnn_image *result, srcnn_error *error)
{
    srcnn_error cause = self->breakdown;
    if (cause.status == SRCNN_OK && run_band(self, net, source, y, result, &cause))
        return true;
    if (cause.status == SRCNN_ERROR_DEVICE)
        self->breakdown = cause;
    return fail_with(error, &cause);
}
