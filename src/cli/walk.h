#pragma once

#include "base/error.h"

typedef struct walk {
    bool recursive;
    const char *avoided; /* a folder not to enter, which need not exist, or NULL */

    /* Hears of each picture, in a fixed order, and of any folder that cannot be read. */
    bool (*found)(void *context, const char *path, const char *relative, srcnn_error *error);
    void *context;

    bool videos; /* count as pictures */
} walk;

/* Follows links to files, but not to folders, so that there are no loops and no doubles. */
bool walk_folder(const walk *self, const char *root, srcnn_error *error);
