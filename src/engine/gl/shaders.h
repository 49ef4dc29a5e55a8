/* Programs made from the files in shaders/, each built once for each set of constants. */
#pragma once

#include "base/memory.h"
#include "engine/gl/context.h"

typedef struct shader_recipe {
    const char *file;        /* a .frag or a .comp */
    const char *preludes[3]; /* files that go before it; may be NULL */
    char constants[1024];
} shader_recipe;

void recipe_define(shader_recipe *recipe, const char *name, int value);

bool is_compute_shader(const char *file);

typedef struct shader_cache {
    buffer entries;
    char fragment_header[64];
    double *compile_seconds;
    char *folder; /* for binaries; NULL for none */
    uint64_t driver_hash;
} shader_cache;

/* `folder` may be NULL. */
void shader_cache_start(shader_cache *cache, const gl_context *context, const char *folder,
                        double *compile_seconds);

/* Sets `shader` to the linked program, which the cache owns. */
bool shader_get(shader_cache *cache, const shader_recipe *recipe, GLuint *shader,
                srcnn_error *error);

void shader_cache_free(shader_cache *cache);

/* These set uniforms of the program in use, which is `shader`. */
void set_int(GLuint shader, const char *name, int value);
void set_pair(GLuint shader, const char *name, int x, int y);
