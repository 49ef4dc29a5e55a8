/* A schedule as fragment passes, each within the driver's textures, targets and uniforms. */
#pragma once

#include "engine/gl/recipes.h"
#include "engine/gl/weights.h"

enum { MAX_PASS_INPUTS = 32, MAX_PASS_TARGETS = 8 };

/* Maps are textures, numbered across all of a schedule's buffers. Each holds a quartet of channels,
 * but for this one, which is there for an input of luma. */
enum { LUMA_MAP };

typedef struct pass {
    const step *work;
    ending ending;
    span inputs, targets;
    span others; /* the sums so far, or a second operand */
    GLuint shader;
    size_t offset, size; /* of its uniform block, among the weights */
} pass;

/* The first of the maps that hold a step's value. */
int first_map(const schedule *order, const step *work);

/* One more than the highest number that passes can use. */
int map_count(const schedule *order);

/* What passes can run. */
extern const rewrites pass_rewrites;

/* Appends the passes, in the order to draw them, and their uniform blocks. */
bool passes_make(const schedule *order, const gl_context *context, shader_cache *shaders,
                 buffer *passes, buffer *weights, srcnn_error *error);

/* Has the sampler array `name` of the program in use read consecutive texture units. */
void set_units(GLuint shader, const char *name, span units);
