/* An output that appears whole or not at all. Devices and pipes are written to directly. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* The names of unfinished files, on systems where they need one, start with this. */
#define DRAFT_PREFIX ".srcnn-draft-"

typedef struct output_file {
    FILE *file;
    FILE *held_back; /* the device or pipe, while `file` is a temporary one */
    bool may_replace;
    char *path;  /* NULL when writing directly */
    char *draft; /* the unfinished file's name, if it has one */
    struct output_file *next_with_draft;
} output_file;

/* Whether `path` is "-" for standard output, a device or a pipe. */
bool output_is_direct(const char *path);

/* Whether writing there would replace something. */
bool output_is_taken(const char *path);

/* Close the output even if this fails. */
bool output_open(output_file *self, const char *path, bool may_replace, srcnn_error *error);

/* Makes a device or pipe wait for the commit too. */
bool output_hold_back(output_file *self, srcnn_error *error);

/* Gives the finished file its name. */
bool output_commit(output_file *self, srcnn_error *error);

/* Discards what was not committed. */
void output_close(output_file *self);

/* For a process about to die: removes all drafts, and blocks any thread that would make one. */
void output_abandon_all(void);
