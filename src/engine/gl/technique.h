/* What differs between the fragment and compute engines. gl_engine.c does the rest: the context,
 * transfers, timing and error checks. The context is current unless a comment says not. */
#pragma once

#include "engine/engine.h"
#include "engine/gl/pacer.h"
#include "engine/gl/pixel_buffer.h"
#include "engine/gl/recipes.h"

typedef struct technique technique;
struct technique {
    bool (*load)(technique *self, const network *net, program **loaded, srcnn_error *error);
    void (*unload)(program *loaded, bool has_context); /* a lost one cannot be made current */

    /* A tile goes through these four in turn. The last three report no errors. */
    bool (*prepare)(technique *self, const program *loaded, const tile *part, srcnn_error *error);
    void (*upload)(technique *self, const pixel_buffer *staged);
    void (*draw)(technique *self, const program *loaded, const tile *part);
    void (*download)(technique *self, const pixel_buffer *staged);

    void (*destroy)(technique *self); /* once the context has gone, and its objects with it */

    const gl_context *context;
    shader_cache *shaders;
    pacer pace;
};

/* Sees to it that a list of objects has `size` bytes, new ones zero, and returns it, or NULL. */
static inline void *grow_list(buffer *list, size_t size, srcnn_error *error)
{
    size_t missing = size > list->size ? size - list->size : 0;
    return buffer_append_zeros(list, missing, error) ? list->data : NULL;
}

/* Each returns a struct that begins with the technique, or NULL. */
technique *fragment_create(const gl_context *context, shader_cache *shaders, srcnn_error *error);
technique *compute_create(const gl_context *context, shader_cache *shaders, srcnn_error *error);
