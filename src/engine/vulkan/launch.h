/* One dispatch of a shader, as plain data. shaders/vulkan/launch.glsl mirrors the first two
 * structs.
 */
#pragma once

#include "engine/gpu/runs.h"
#include "engine/plan.h"

enum { SLAB = 16, PIECE_BYTES = 16, PIECES = 2 }; /* a slab's channels, and its pixels' pieces */

/* Specialisation constants, in the order of their IDs. A shader ignores those that it lacks. */
typedef struct shader_constants {
    int32_t m, n, k, lanes, threads;
    int32_t channels, colours, scale, cell, base, zero_border, source_bits, result_bits;
    int32_t float_map; /* the network's output is one map of floats */
    int32_t curve, sloped, multiplies, operands;
    int32_t kernel, taps_across, input_slabs;
    int32_t teams, strips, rows, held, centred, tail_slabs, batch, stages; /* see convolve.comp */
    int32_t split;                                                         /* see srcnn915.comp */
} shader_constants;

typedef struct pair {
    int32_t x, y;
} pair;

/* Push constants. */
typedef struct shader_parameters {
    pair inside[2]; /* the corners of what a convolution may read of its operand */
    pair size;      /* of what it makes */
    pair origin;    /* where that lies in the source, or in its enlargement */
    pair offsets;   /* into the first operand and the second, both right and down */
    pair source_size;
    float bounds[2];
    int32_t source_pitch, result_pitch;
    int32_t map_pitch, map_rows; /* of every slab */
    int32_t strip_rows;          /* that a group walks down */
} shader_parameters;

/* A schedule's buffers are numbered from FIRST_MAPS on. */
enum { SOURCE_BUFFER, RESULT_BUFFER, FIRST_MAPS };

/* As the shaders number them. */
enum { BIND_SOURCE, BIND_INPUT, BIND_OUTPUT, BIND_WEIGHTS, BIND_SECOND_INPUT, BINDING_COUNT };

typedef struct launch {
    const char *shader; /* a file of shaders/vulkan/compiled/ */
    shader_constants constants;
    shader_parameters parameters;
    int inputs[2], output; /* buffers */
    size_t output_bytes;
    size_t weights_offset;
    int groups[3];
} launch;

/* For a shader that makes the network's input over `area`. */
launch input_launch(const char *shader, const tile *part, rect area);

/* For finish.comp. */
launch finish_launch(const tile *part, int outputs_buffer);
