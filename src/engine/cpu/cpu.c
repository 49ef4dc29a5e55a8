/* The CPU engine: picks a kernel, and shares a band's tiles among the threads. */
#include "base/numbers.h"
#include "base/system.h"
#include "engine/cpu/worker.h"
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE_WIDTH = 10 * KERNEL_SPAN,       /* of the first layer's maps */
    FOLDED_TILE_WIDTH = 2 * KERNEL_SPAN, /* in cells, each of which has many maps */
    NARROWEST_TILE = 2 * PAIR_SPAN,      /* any less, and a deep network is mostly margin */
    RING_BYTES = 160000000,              /* of all threads together */
    TILE_HEIGHT = 512,
    TILES_PER_THREAD = 3, /* several, so that threads finish at about the same time */
};

typedef struct cpu_program {
    program base;
    schedule order;
    packed_network plain, folded;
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

static int first_layer_width(const packed_network *net, int threads)
{
    if (net->phases > 1)
        return FOLDED_TILE_WIDTH;
    size_t affordable = RING_BYTES / (sizeof(float) * ring_floats(net) * threads);
    return clamp_int((int)affordable / PAIR_SPAN * PAIR_SPAN, NARROWEST_TILE, TILE_WIDTH);
}

static bool load(engine *base, const network *net, program **loaded, srcnn_error *error)
{
    cpu_program *packed = allocate(1, sizeof *packed, error);
    if (!packed)
        return false;
    *loaded = &packed->base;
    rewrites allowed = {.winograd = true, .largest_gather = MAX_KERNEL};
    if (!schedule_make(&packed->order, net, allowed, error) ||
        !network_pack(&packed->plain, &packed->order, net, error) ||
        !network_fold(&packed->folded, &packed->plain, net, error))
        return false;
    int threads = pool_size(((cpu_engine *)base)->host.threads);
    const packed_network *usual = packed->folded.count > 0 ? &packed->folded : &packed->plain;
    int width = first_layer_width(usual, threads) - 2 * usual->steps[1].step.margin;
    packed->base.limits =
        (tile_limits){.width = max_int(width, KERNEL_SPAN) * usual->cell,
                      .height = TILE_HEIGHT * usual->cell,
                      .wanted_count = threads > 1 ? threads * TILES_PER_THREAD : 1};
    return true;
}

static void unload(engine *base, program *loaded)
{
    (void)base;
    cpu_program *packed = (cpu_program *)loaded;
    packed_network_free(&packed->plain);
    packed_network_free(&packed->folded);
    schedule_free(&packed->order);
    free(loaded);
}

static bool run_tile(void *context, int index, int thread, srcnn_error *error)
{
    const band_run *run = context;
    const cpu_program *steps = run->loaded;
    worker *own = &run->cpu->workers[thread];
    tile whole = plan_tile(run->band, index), pieces[TILE_PIECES];
    if (steps->folded.count == 0)
        return worker_run_tile(own, run->cpu->code, &steps->plain, &whole, error);
    tile_split_edges(&whole, pieces);
    for (int i = 0; i < TILE_PIECES; i++)
        if (pieces[i].result.width > 0 && pieces[i].result.height > 0 &&
            !worker_run_tile(own, run->cpu->code, i == 0 ? &steps->folded : &steps->plain,
                             &pieces[i], error))
            return false;
    return true;
}

static bool run(engine *base, const program *loaded, const plan *band, srcnn_error *error)
{
    cpu_engine *self = (cpu_engine *)base;
    band_run context = {.cpu = self, .loaded = (const cpu_program *)loaded, .band = band};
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
    for (const kernel *const *code = cpu_kernels; *code; code++)
        if ((*code)->is_supported() && (!forced || !*forced || strcmp(forced, (*code)->name) == 0))
            return *code;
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
    self->base = (engine){.backend = SRCNN_BACKEND_CPU,
                          .load = load,
                          .unload = unload,
                          .run = run,
                          .close = close_engine};
    snprintf(self->base.device, sizeof self->base.device, "%s, %d thread%s", code->name, threads,
             threads == 1 ? "" : "s");
    self->host = *host;
    self->code = code;
    return &self->base;
}
