/* Buffers that both the CPU and the GPU can reach, through which all pixels travel. OpenGL ES gets
 * plain memory, since WebGL maps no buffers, and its transfers are over when they return. */
#pragma once

#include "base/pool.h"
#include "engine/gl/context.h"
#include "image/image.h"

typedef enum direction { TO_GPU, FROM_GPU } direction;

typedef struct staging {
    direction way;
    srcnn_image layout; /* of what it holds now; `pixels` is NULL unless that is plain memory */
    GLuint name;
    size_t capacity;
    void *mapped; /* for good, where the driver allows that */
    buffer plain;
} staging;

/* Pixels from one staged row to the next: so many that every row starts on a 32-bit word. */
int staged_pitch(const srcnn_image *image);
size_t staged_bytes(const srcnn_image *image);

/* The type that samples travel as: OpenGL ES has no 16-bit ones. */
srcnn_sample staged_sample(const gl_context *context, srcnn_sample sample);

bool staging_reserve(staging *self, const gl_context *context, const srcnn_image *image,
                     srcnn_error *error);

/* Copies the image into the buffer or out of it, as the buffer's direction says. */
bool staging_copy(const staging *self, pool *threads, const srcnn_image *image, srcnn_error *error);

/* The buffer object goes with its context. */
void staging_free(staging *self);
