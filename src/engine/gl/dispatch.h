/* The compute technique's ways of running a network's steps, from its input to outputs that
 * finish.comp can read. */
#pragma once

#include "engine/gl/technique.h"

/* The storage buffers' binding points, as the shaders number them. */
enum { BIND_SOURCE, BIND_INPUT, BIND_OUTPUT, BIND_WEIGHTS, BIND_SECOND_INPUT };

/* A storage buffer that only ever grows. Starts as all zeros. */
typedef struct storage {
    GLuint name;
    size_t capacity;
} storage;

typedef struct compute_kernel {
    GLuint shader, weights;
    int rows; /* that a thread of a convolution yields */
} compute_kernel;

typedef struct step_runner step_runner;

typedef struct compute_program {
    program base;
    schedule order;
    const step_runner *runner;
    compute_kernel *kernels; /* room for one for each step */
    shader_recipe finish;    /* the constants that tell finish.comp how the outputs lie */
    float finish_bias;
} compute_program;

/* Of each map of the input: the tile with its margin, or more. */
typedef struct plane_size {
    int width, height;
} plane_size;

/* There is a working buffer for each of the schedule's, and the input is in the first. */
struct step_runner {
    bool (*load)(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error);
    plane_size (*plane_for)(const tile *part);
    size_t (*buffer_bytes)(const compute_program *self, plane_size plane, int index);
    /* Returns the buffer that then holds the outputs. */
    GLuint (*run)(const compute_program *self, const tile *part, const storage *working,
                  pacer *pace);
};

extern const step_runner fused_srcnn915, step_by_step;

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
