/* The pictures that a command's operands stand for. */
#pragma once

#include "base/memory.h"

typedef struct listed {
    char *path;
    const char *relative; /* the end of `path`: what lies below the operand, or its name */
    int operand;
} listed;

/* Starts as all zeros. */
typedef struct listing {
    listed *files;
    size_t count;
    buffer storage;
} listing;

/* Adds a file, or a folder's pictures, of which there must be one. `avoided` may be NULL. */
bool listing_add(listing *self, int operand, const char *path, bool recursive, const char *avoided,
                 srcnn_error *error);

void listing_free(listing *self);
