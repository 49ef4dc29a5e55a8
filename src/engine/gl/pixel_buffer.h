/* Buffers that both the CPU and the GPU can reach, through which all pixels travel. OpenGL ES gets
 * plain memory, since WebGL maps no buffers, and its transfers are over when they return. */
#pragma once

#include "engine/gl/context.h"
#include "engine/gpu/staging.h"

typedef enum direction { TO_GPU, FROM_GPU } direction;

typedef struct pixel_buffer {
    direction way;
    srcnn_image layout; /* of what it holds now; `pixels` is NULL unless that is plain memory */
    GLuint name;
    size_t capacity;
    void *mapped; /* for good, where the driver allows that */
    buffer plain;
} pixel_buffer;

/* The type that samples travel as: OpenGL ES has no 16-bit ones. */
srcnn_sample staged_sample(const gl_context *context, srcnn_sample sample);

bool pixel_buffer_reserve(pixel_buffer *self, const gl_context *context, const srcnn_image *image,
                          srcnn_error *error);

/* Copies the image into the buffer or out of it, as the buffer's direction says. */
bool pixel_buffer_copy(const pixel_buffer *self, pool *threads, const srcnn_image *image,
                       double *seconds, srcnn_error *error);

/* The buffer object goes with its context. */
void pixel_buffer_free(pixel_buffer *self);
