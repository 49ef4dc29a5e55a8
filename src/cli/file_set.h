/* Files by identity, so that no link or other spelling hides one. */
#pragma once

#include "base/memory.h"

/* Starts as all zeros. */
typedef struct file_set {
    buffer identities;
} file_set;

/* "-" is standard input. What is not a regular file is left out. */
bool file_set_add(file_set *self, const char *path, srcnn_error *error);

/* Must come between adding and asking. */
void file_set_sort(file_set *self);

/* Whether `output` is one of the files. "-" is standard output. */
bool file_set_has(const file_set *self, const char *output);

/* Fails if it is. */
bool file_set_spares(const file_set *self, const char *output, srcnn_error *error);

void file_set_free(file_set *self);
