/* An output that appears whole or not at all. Devices and pipes are written to directly. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* The names of unfinished files, on systems where they need one, start with this. */
#define DRAFT_PREFIX ".srcnn-draft-"

/* What an output may take the place of. */
typedef enum replacing { REPLACE_NOTHING, REPLACE_EMPTY, REPLACE_ANY } replacing;

typedef struct output_file {
    FILE *file;
    FILE *held_back; /* the device or pipe, while `file` is a temporary one */
    replacing replaces;
    char *path;  /* NULL when writing directly */
    char *draft; /* the unfinished file's name, if it has one */
    struct output_file *next_with_draft;
} output_file;

/* The open descriptor that `path` stands for, as "-" and /dev/stdout do, or -1. */
int output_descriptor(const char *path);

/* Whether `path` is such a descriptor, a device or a pipe. */
bool output_is_direct(const char *path);

/* Whether what is written to the stream would end up among the output's bytes. */
bool output_shares(const char *path, FILE *stream);

/* Whether something is there to be left alone: a file that is not empty, or a named pipe. */
bool output_exists(const char *path);

/* Close the output even if this fails. */
bool output_open(output_file *self, const char *path, replacing replaces, srcnn_error *error);

/* Makes a device or pipe wait for the commit too. */
bool output_hold_back(output_file *self, srcnn_error *error);

/* Gives the finished file its name. */
bool output_commit(output_file *self, srcnn_error *error);

/* Discards what was not committed. */
void output_close(output_file *self);

/* For a process about to die: removes all drafts, and blocks any thread that would make one. */
void output_abandon_all(void);
