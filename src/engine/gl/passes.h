/* A network as fragment passes, each within the driver's textures, targets and uniforms. */
#pragma once

#include "engine/gl/shaders.h"
#include "engine/gl/weights.h"

enum { MAX_PASS_INPUTS = 32, MAX_PASS_TARGETS = 8 };

typedef struct pass {
    int turn;  /* it reads set `turn` % 2 of the maps, or luma if 0, and writes the other */
    int layer; /* it draws as much as that layer yields */
    span inputs, targets; /* planes */
    GLuint shader;
    size_t offset, size; /* of its uniform block, among the weights */
} pass;

/* Appends the passes, in the order to draw them, and their uniform blocks. */
bool passes_make(const network *net, const gl_context *context, shader_cache *shaders,
                 buffer *passes, buffer *weights, srcnn_error *error);
