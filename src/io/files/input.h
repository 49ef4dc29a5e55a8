/* An open input, and the format that its first bytes show. */
#pragma once

#include "io/files/files.h"
#include "io/picture.h"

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
