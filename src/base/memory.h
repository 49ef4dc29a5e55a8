#pragma once

#include "base/error.h"

#include <stdint.h>

/* Zeroed memory for free(), or NULL with `error` set. */
void *allocate(size_t count, size_t size, srcnn_error *error);

/* Growable bytes. All zeros is an empty buffer. */
typedef struct buffer {
    uint8_t *data;
    size_t size, capacity;
} buffer;

/* Empties the buffer and returns room for `size` bytes, zeroed only where newly allocated. */
void *buffer_scratch(buffer *self, size_t size, srcnn_error *error);

/* Adds `size` bytes to the contents and returns them, for the caller to fill. */
void *buffer_extend(buffer *self, size_t size, srcnn_error *error);

bool buffer_append(buffer *self, const void *bytes, size_t size, srcnn_error *error);
bool buffer_append_zeros(buffer *self, size_t size, srcnn_error *error);

void buffer_free(buffer *self);
