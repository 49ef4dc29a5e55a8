/* Runs a technique over a band's tiles. */
#include "base/system.h"
#include "engine/gl/devices.h"
#include "engine/gl/technique.h"
#include "engine/gpu/tile_loop.h"

#include <stdio.h>
#include <stdlib.h>

/* A tile in flight. */
typedef struct slot {
    pixel_buffer source, result;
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

/* OpenGL ES has no clock, and its readback waits for all before it. */
static void stamp(const gl_engine *self, const slot *flight, int moment)
{
    if (!self->context.is_es)
        glQueryCounter(flight->stamps[moment], GL_TIMESTAMP);
}

static bool submit(engine *base, int index, const program *loaded, const tile *part,
                   srcnn_error *error)
{
    gl_engine *self = (gl_engine *)base;
    technique *method = self->method;
    slot *flight = &self->slots[index];
    if (!pixel_buffer_reserve(&flight->source, &self->context, &part->source, error) ||
        !pixel_buffer_reserve(&flight->result, &self->context, &part->result, error) ||
        !method->prepare(method, loaded, part, error) ||
        !gl_check(&self->context, "making room for a tile", error) ||
        !pixel_buffer_copy(&flight->source, self->host.threads, &part->source,
                           &self->host.timings->upload, error))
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

static bool collect(engine *base, int index, const tile *part, srcnn_error *error)
{
    const gl_engine *self = (gl_engine *)base;
    const slot *flight = &self->slots[index];
    srcnn_timings *timings = self->host.timings;
    if (!self->context.is_es) {
        if (!wait_for(self, flight, error))
            return false;
        GLuint64 nanoseconds[STAMP_COUNT] = {0};
        for (int i = 0; i < STAMP_COUNT; i++)
            glGetQueryObjectui64v(flight->stamps[i], GL_QUERY_RESULT, &nanoseconds[i]);
        add_gpu_times(timings, nanoseconds, 1e-9);
    }
    return pixel_buffer_copy(&flight->result, self->host.threads, &part->result, &timings->readback,
                             error) &&
           gl_check(&self->context, "reading the result", error);
}

static bool run(engine *base, const program *loaded, const plan *band, srcnn_error *error)
{
    gl_engine *self = (gl_engine *)base;
    tile_handlers handlers = {.submit = submit, .collect = collect};
    bool done = gl_context_enter(&self->context, error) &&
                run_tile_loop(base, handlers, loaded, band, error);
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
        pixel_buffer_free(&self->slots[i].source);
        pixel_buffer_free(&self->slots[i].result);
    }
    if (self->method)
        self->method->destroy(self->method);
    free(self);
}

static bool start(gl_engine *self, const srcnn_options *options, srcnn_error *error)
{
    bool compute = self->host.wanted != SRCNN_BACKEND_FRAGMENT && self->context.version >= 43;
    srcnn_backend backend = compute ? SRCNN_BACKEND_COMPUTE : SRCNN_BACKEND_FRAGMENT;
    self->base = (engine){
        .backend = backend, .load = load, .unload = unload, .run = run, .close = close_engine};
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
