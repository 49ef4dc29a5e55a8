/* An OpenGL context, wherever it came from, and what it can do. */
#pragma once

#include "base/error.h"
#include "engine/gl/host_context.h"

#ifdef __EMSCRIPTEN__
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#else
#include <GL/glew.h>
#endif

typedef struct gl_context {
    srcnn_gl_provider provider;
    bool has_thread; /* and so must give it back to the host's context */
    host_context host;
    char name[256];
    int version; /* 43 for 4.3 */
    bool is_es;  /* OpenGL ES, which counts as 3.0 whatever more it offers */
    bool renders_floats;
    bool hardware, is_nvidia;
    bool many_registers; /* a thread can keep over 200 floats; Intel's GPUs manage about 100 */
    bool reports_resets, maps_persistently, saves_binaries, tells_uuid;
    GLint texture_size, texture_units, draw_buffers, uniform_block_size, uniform_alignment;
    GLint dedicated_kilobytes; /* 0 if it has none, or does not say */
    GLint64 storage_block_size;
} gl_context;

/* Creates the provider's context and leaves it current. Failures are UNAVAILABLE. */
bool gl_context_open(gl_context *self, const srcnn_gl_provider *provider, srcnn_error *error);

/* Destroys the context, and with it every OpenGL object. */
void gl_context_close(gl_context *self);

/* Leave even if entering fails. */
bool gl_context_enter(gl_context *self, srcnn_error *error);
void gl_context_leave(gl_context *self);

/* Fails if any call since the last check did, or the context is lost. `doing` follows "while". */
bool gl_check(const gl_context *self, const char *doing, srcnn_error *error);
