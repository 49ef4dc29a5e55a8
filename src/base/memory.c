#include "base/memory.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size, srcnn_error *error)
{
    size_t total = size_product(count, size);
    void *memory = total <= PTRDIFF_MAX ? calloc(1, total ? total : 1) : NULL;
    if (!memory)
        FAIL_MEMORY(error);
    return memory;
}

void *buffer_scratch(buffer *self, size_t size, srcnn_error *error)
{
    self->size = 0;
    if (!self->data || size > self->capacity) {
        free(self->data);
        self->data = allocate(1, size, error);
        self->capacity = self->data ? size : 0;
    }
    return self->data;
}

void *buffer_extend(buffer *self, size_t size, srcnn_error *error)
{
    if (!self->data || size > self->capacity - self->size) {
        size_t capacity = self->size + self->size / 2 + size + 1;
        uint8_t *data = size < PTRDIFF_MAX / 2 ? realloc(self->data, capacity) : NULL;
        if (!data) {
            FAIL_MEMORY(error);
            return NULL;
        }
        self->data = data;
        self->capacity = capacity;
    }
    self->size += size;
    return self->data + self->size - size;
}

bool buffer_append(buffer *self, const void *bytes, size_t size, srcnn_error *error)
{
    if (size == 0)
        return true;
    void *room = buffer_extend(self, size, error);
    if (room)
        memcpy(room, bytes, size);
    return room != NULL;
}

bool buffer_append_zeros(buffer *self, size_t size, srcnn_error *error)
{
    void *room = buffer_extend(self, size, error);
    if (room)
        memset(room, 0, size);
    return room != NULL;
}

void buffer_free(buffer *self)
{
    free(self->data);
    *self = (buffer){0};
}
