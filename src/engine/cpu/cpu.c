/* The CPU engine: picks a kernel, and shares a band's tiles among the threads. */
#include "base/numbers.h"
#include "base/system.h"
#include "engine/cpu/worker.h"
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE_WIDTH = 10 * KERNEL_SPAN, /* of the first layer's maps */
    TILE_HEIGHT = 256,
    TILES_PER_THREAD = 4, /* several, so that threads finish at about the same time */
};

typedef struct cpu_program {
    program base;
    step_list steps;
} cpu_program;

typedef struct cpu_engine {
    engine base;
    engine_host host;
    const kernel *code;
    worker workers[];
} cpu_engine;

typedef struct band_run {
    cpu_engine *cpu;
    const cpu_program *loaded;
    const plan *band;
} band_run;

static bool load(engine *base, const network *net, program **loaded, srcnn_error *error)
{
    cpu_program *packed = allocate(1, sizeof *packed, error);
    if (!packed)
        return false;
    *loaded = &packed->base;
    int threads = pool_size(((cpu_engine *)base)->host.threads), cell = network_cell(net);
    int later_reach = network_reach(net) - net->layers[0].kernel / 2;
    packed->base.limits = (tile_limits){(TILE_WIDTH - 2 * later_reach) * cell, TILE_HEIGHT * cell,
                                        threads > 1 ? threads * TILES_PER_THREAD : 1};
    return steps_pack(&packed->steps, net, error);
}

static void unload(engine *base, program *loaded)
{
    (void)base;
    steps_free(&((cpu_program *)loaded)->steps);
    free(loaded);
}

static bool run_tile(void *context, int index, int thread, srcnn_error *error)
{
    const band_run *run = context;
    tile part = plan_tile(run->band, index);
    return worker_run_tile(&run->cpu->workers[thread], run->cpu->code, &run->loaded->steps, &part,
                           error);
}

static bool run(engine *base, const program *loaded, const plan *band, srcnn_error *error)
{
    cpu_engine *self = (cpu_engine *)base;
    band_run context = {self, (const cpu_program *)loaded, band};
    double start = clock_seconds();
    bool done = pool_run(self->host.threads, band->tile_count, run_tile, &context, error);
    self->host.timings->kernels += clock_seconds() - start;
    return done;
}

static void close_engine(engine *base)
{
    cpu_engine *self = (cpu_engine *)base;
    for (int i = 0; i < pool_size(self->host.threads); i++)
        worker_free(&self->workers[i]);
    free(self);
}

static const kernel *choose_kernel(srcnn_error *error)
{
    const char *forced = getenv("SRCNN_CPU_KERNEL");
    for (const kernel *code = cpu_kernels; code->name; code++)
        if (code->is_supported() && (!forced || !*forced || strcmp(forced, code->name) == 0))
            return code;
    error_set(error, SRCNN_ERROR_UNAVAILABLE,
              "SRCNN_CPU_KERNEL is \"%s\", which this build or processor lacks", forced);
    return NULL;
}

engine *cpu_engine_open(const engine_host *host, srcnn_error *error)
{
    int threads = pool_size(host->threads);
    const kernel *code = choose_kernel(error);
    cpu_engine *self = code ? allocate(1, sizeof *self + threads * sizeof(worker), error) : NULL;
    if (!self)
        return NULL;
    self->base = (engine){SRCNN_BACKEND_CPU, "", load, unload, run, close_engine};
    snprintf(self->base.device, sizeof self->base.device, "%s, %d thread%s", code->name, threads,
             threads == 1 ? "" : "s");
    self->host = *host;
    self->code = code;
    return &self->base;
}
