/* Reading and writing open files, with every failure reported. */
#pragma once

#include "base/memory.h"
#include "io/files/os.h"

#include <stdio.h>

/* Says why a read came up short, and returns false. */
bool fail_reading(FILE *file, srcnn_error *error);

bool read_exactly(FILE *file, void *bytes, size_t size, srcnn_error *error);
bool write_exactly(FILE *file, const void *bytes, size_t size, srcnn_error *error);

/* Adds the rest of a file to `contents`, which may grow to `limit` bytes. */
bool read_to_end(FILE *file, size_t limit, buffer *contents, srcnn_error *error);

/* Of a path, or for "-" of that standard stream. */
file_status operand_status(const char *path, FILE *standard_stream);

/* Whether it is a regular file, at its start. */
bool is_seekable(FILE *file);

/* A temporary file that vanishes when it is closed, or NULL. */
FILE *scratch_open(srcnn_error *error);

/* Switches from writing it to reading it from the start. */
bool scratch_rewind(FILE *scratch, srcnn_error *error);

/* Writes out all that it holds. */
bool scratch_copy(FILE *scratch, FILE *to, srcnn_error *error);
