/* What differs between the fragment and compute engines. gl_engine.c does the rest: the context,
 * transfers, timing and error checks. Every function runs with the context current. */
#pragma once

#include "engine/engine.h"
#include "engine/gl/shaders.h"

typedef struct technique technique;
struct technique {
    bool (*load)(technique *self, const network *net, program **loaded, srcnn_error *error);
    void (*unload)(program *loaded);

    /* A tile goes through these four in turn. The last three only queue commands. */
    bool (*prepare)(technique *self, const program *loaded, const tile *part, srcnn_error *error);
    void (*upload)(technique *self, const tile *part, GLuint staged);
    void (*draw)(technique *self, const program *loaded, const tile *part);
    void (*download)(technique *self, const tile *part, GLuint staged);

    const gl_context *context;
    shader_cache *shaders;
};

/* Each returns a struct that begins with the technique, for free(), or NULL. */
technique *fragment_create(const gl_context *context, shader_cache *shaders, srcnn_error *error);
technique *compute_create(const gl_context *context, shader_cache *shaders, srcnn_error *error);
