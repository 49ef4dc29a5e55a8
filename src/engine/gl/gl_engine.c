/* Runs a technique over a band's tiles. While the GPU works on one, the CPU collects the last. */
#include "base/system.h"
#include "engine/gl/devices.h"
#include "engine/gl/technique.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 2 }; /* one tile's transfers overlap the next one's kernels */
enum { STARTED, UPLOADED, DRAWN, DOWNLOADED, STAMP_COUNT };

/* A tile in flight. */
typedef struct slot {
    tile part;
    staging source, result;
    GLuint stamps[STAMP_COUNT];
    GLsync done;
} slot;

typedef struct gl_engine {
    engine base;
    engine_host host;
    egl_state egl;
    gl_context context;
    shader_cache shaders;
    technique *method;
    slot slots[SLOTS];
} gl_engine;

static bool timed_copy(const gl_engine *self, const staging *staged, const srcnn_image *image,
                       double *seconds, srcnn_error *error)
{
    double start = clock_seconds();
    bool copied = staging_copy(staged, self->host.threads, image, error);
    *seconds += clock_seconds() - start;
    return copied;
}

/* OpenGL ES has no clock, and its readback waits for all before it. */
static void stamp(const gl_engine *self, const slot *flight, int moment)
{
    if (!self->context.is_es)
        glQueryCounter(flight->stamps[moment], GL_TIMESTAMP);
}

static bool submit(gl_engine *self, const program *loaded, slot *flight, srcnn_error *error)
{
    technique *method = self->method;
    const tile *part = &flight->part;
    if (!staging_reserve(&flight->source, &self->context, &part->source, error) ||
        !staging_reserve(&flight->result, &self->context, &part->result, error) ||
        !method->prepare(method, loaded, part, error) ||
        !gl_check(&self->context, "making room for a tile", error) ||
        !timed_copy(self, &flight->source, &part->source, &self->host.timings->upload, error))
        return false;

    double start = clock_seconds();
    stamp(self, flight, STARTED);
    method->upload(method, &flight->source);
    stamp(self, flight, UPLOADED);
    method->draw(method, loaded, part);
    stamp(self, flight, DRAWN);
    method->download(method, &flight->result);
    stamp(self, flight, DOWNLOADED);
    if (self->context.is_es)
        self->host.timings->kernels += clock_seconds() - start;
    else
        flight->done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    return gl_check(&self->context, "running the network", error);
}

static bool wait_for(const gl_engine *self, const slot *flight, srcnn_error *error)
{
    const GLuint64 one_second = 1000000000;
    GLenum state;
    do {
        state = glClientWaitSync(flight->done, GL_SYNC_FLUSH_COMMANDS_BIT, one_second);
        if (!gl_check(&self->context, "waiting for the GPU", error))
            return false;
    } while (state == GL_TIMEOUT_EXPIRED);
    glDeleteSync(flight->done);
    return state != GL_WAIT_FAILED || FAIL(error, SRCNN_ERROR_DEVICE, "waiting for the GPU failed");
}

static void add_gpu_times(const slot *flight, srcnn_timings *timings)
{
    GLuint64 nanoseconds[STAMP_COUNT] = {0};
    for (int i = 0; i < STAMP_COUNT; i++)
        glGetQueryObjectui64v(flight->stamps[i], GL_QUERY_RESULT, &nanoseconds[i]);
    timings->upload += (double)(int64_t)(nanoseconds[UPLOADED] - nanoseconds[STARTED]) * 1e-9;
    timings->kernels += (double)(int64_t)(nanoseconds[DRAWN] - nanoseconds[UPLOADED]) * 1e-9;
    timings->readback += (double)(int64_t)(nanoseconds[DOWNLOADED] - nanoseconds[DRAWN]) * 1e-9;
}

static bool collect(const gl_engine *self, const slot *flight, srcnn_error *error)
{
    srcnn_timings *timings = self->host.timings;
    if (!self->context.is_es) {
        if (!wait_for(self, flight, error))
            return false;
        add_gpu_times(flight, timings);
    }
    return timed_copy(self, &flight->result, &flight->part.result, &timings->readback, error) &&
           gl_check(&self->context, "reading the result", error);
}

static bool run(engine *base, const program *loaded, const plan *band, srcnn_error *error)
{
    gl_engine *self = (gl_engine *)base;
    bool done = gl_context_enter(&self->context, error);
    for (int i = 0; done && i <= band->tile_count; i++) {
        if (i < band->tile_count) {
            self->slots[i % SLOTS].part = plan_tile(band, i);
            done = submit(self, loaded, &self->slots[i % SLOTS], error);
        }
        if (done && i > 0)
            done = collect(self, &self->slots[(i - 1) % SLOTS], error);
    }
    gl_context_leave(&self->context);
    return done;
}

static bool load(engine *base, const network *net, program **loaded, srcnn_error *error)
{
    gl_engine *self = (gl_engine *)base;
    bool done = gl_context_enter(&self->context, error) &&
                self->method->load(self->method, net, loaded, error) &&
                gl_check(&self->context, "loading the model", error);
    gl_context_leave(&self->context);
    return done;
}

static void unload(engine *base, program *loaded)
{
    gl_engine *self = (gl_engine *)base;
    self->method->unload(loaded, gl_context_enter(&self->context, NULL));
    gl_context_leave(&self->context);
}

static void close_engine(engine *base)
{
    gl_engine *self = (gl_engine *)base;
    gl_context_close(&self->context);
    shader_cache_free(&self->shaders);
    for (int i = 0; i < SLOTS; i++) {
        staging_free(&self->slots[i].source);
        staging_free(&self->slots[i].result);
    }
    if (self->method)
        self->method->destroy(self->method);
    free(self);
}

static bool start(gl_engine *self, const srcnn_options *options, srcnn_error *error)
{
    bool compute = options->backend != SRCNN_BACKEND_FRAGMENT && !self->host.compute_failed &&
                   self->context.version >= 43;
    srcnn_backend backend = compute ? SRCNN_BACKEND_COMPUTE : SRCNN_BACKEND_FRAGMENT;
    self->base = (engine){backend, "", load, unload, run, close_engine};
    snprintf(self->base.device, sizeof self->base.device, "%s", self->context.name);
    shader_cache_start(&self->shaders, &self->context, options->cache_folder,
                       &self->host.timings->compile);
    for (int i = 0; i < SLOTS; i++) {
        self->slots[i] = (slot){.source.way = TO_GPU, .result.way = FROM_GPU};
        glGenQueries(STAMP_COUNT, self->slots[i].stamps);
    }
    if (compute)
        self->method = compute_create(&self->context, &self->shaders, error);
    else
        self->method = fragment_create(&self->context, &self->shaders, error);
    return self->method && gl_check(&self->context, "starting", error);
}

engine *gl_engine_open(const engine_host *host, srcnn_error *error)
{
    gl_engine *self = allocate(1, sizeof *self, error);
    if (!self || !gl_open_best_device(&self->context, &self->egl, host->options, error)) {
        free(self);
        return NULL;
    }
    self->host = *host;
    if (!start(self, host->options, error)) {
        close_engine(&self->base);
        return NULL;
    }
    gl_context_leave(&self->context);
    return &self->base;
}
