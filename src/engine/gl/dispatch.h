/* The compute technique's ways of running a network's layers, from a plane of luma to outputs
 * that finish.comp can read. */
#pragma once

#include "engine/gl/technique.h"

/* The storage buffers' binding points, as the shaders number them. */
enum { BIND_SOURCE, BIND_INPUT, BIND_OUTPUT, BIND_WEIGHTS };

typedef struct layer_runner layer_runner;

typedef struct compute_program {
    program base;
    const layer_runner *runner;
    GLuint shaders[MAX_LAYERS], weights[MAX_LAYERS];
    shader_recipe finish; /* the constants that tell finish.comp how the outputs lie */
    float finish_bias;
} compute_program;

typedef struct plane_layout {
    int width, height; /* of the luma plane: the tile's input, or more */
    size_t bytes[2];   /* of the two working buffers; luma is in the first */
} plane_layout;

struct layer_runner {
    bool (*load)(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error);
    plane_layout (*lay_out)(const tile *part);
    /* Returns the one of the two working buffers that then holds the outputs. */
    GLuint (*run)(const compute_program *self, const tile *part, const GLuint working[2]);
};

extern const layer_runner fused_srcnn915, layer_by_layer;

/* Whether the fused kernel suits the network. */
bool is_srcnn915(const network *net);

static inline GLuint storage_with(const void *bytes, size_t size)
{
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, name);
    glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return name;
}

static inline void bind_storage(int binding, GLuint name)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)binding, name);
}

/* Runs the shader in use, and lets whatever follows see what it wrote. */
static inline void dispatch(int groups_across, int groups_down, int groups_deep)
{
    glDispatchCompute((GLuint)groups_across, (GLuint)groups_down, (GLuint)groups_deep);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}
