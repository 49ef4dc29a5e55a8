/* An open input, and the format that its first bytes show. */
#pragma once

#include "io/files/files.h"
#include "io/picture.h"

/* The bytes that a format is recognised by. A shorter file is padded with zeros. */
enum { HEAD_SIZE = 32 };

typedef struct input_file {
    FILE *file; /* at its start and able to seek, but for a video's pipe and for Y4M */
    const codec *format;

    /* A picture in a pipe has no `file` until it has been gathered. */
    FILE *pipe;
    uint8_t head[HEAD_SIZE];
    size_t head_size; /* 0 unless the head has been taken out of a pipe */
    buffer spooled;
} input_file;

/* "-" is standard input. Close the input even if this fails. */
bool input_open(input_file *self, const char *path, srcnn_error *error);

/* Reads a picture's pipe to its end, unless the header shows that it is over the limit. Does
 * nothing for any other input. */
bool input_gather(input_file *self, double max_pixels, srcnn_error *error);

void input_close(input_file *self);

/* The format of a regular file, or NULL. Takes nothing out of a pipe. */
const codec *input_peek_format(const char *path);

/* The format that a file's extension promises, or NULL. Those of video, such as ts, mod and 264,
 * end other names too, so they promise nothing of a file that holds a picture or text. */
const codec *input_named_format(const char *path);
