/* An open input, and the format that its first bytes show. */
#pragma once

#include "io/picture.h"

#include <stdio.h>

/* The bytes that a format is recognised by. A shorter file is padded with zeros. */
enum { HEAD_SIZE = 32 };

typedef struct input_file {
    FILE *file; /* at its start and able to seek; a video's descriptor is just past its magic */
    const codec *format;
    buffer spooled; /* a pipe's contents */
} input_file;

/* "-" is standard input. Close the input even if this fails. */
bool input_open(input_file *self, const char *path, srcnn_error *error);
void input_close(input_file *self);

/* The format of a regular file, or NULL. Takes nothing out of a pipe. */
const codec *input_peek_format(const char *path);

/* Whether it is a regular file, at its start. */
bool is_seekable(FILE *file);

/* Adds the rest of a file to `contents`, which may grow to `limit` bytes. */
bool read_to_end(FILE *file, size_t limit, buffer *contents, srcnn_error *error);

/* Says why a read came up short, and returns false. */
bool fail_reading(FILE *file, srcnn_error *error);

bool read_exactly(FILE *file, void *bytes, size_t size, srcnn_error *error);
