/* File names. Functions that return `char *` allocate it, or return NULL with `error` set. */
#pragma once

#include "base/error.h"

/* What follows the last separator. */
const char *path_name(const char *path);

/* What follows the name's last dot, or "". A leading dot starts no extension. */
const char *path_extension(const char *path);

/* What is left of the path's first `length` bytes without separators at their end, but for a root.
 */
int path_trimmed_length(const char *path, int length);

/* The folder that holds `path`: "." if it names none. */
char *path_folder(const char *path, srcnn_error *error);

char *path_join(const char *folder, const char *name, srcnn_error *error);

/* One spelling for each place, whether or not it exists yet: absolute, with its folders' links
 * resolved. A link in the last part stays. */
char *path_canonical(const char *path, srcnn_error *error);

/* Creates a folder and any that are missing above it. */
bool make_folders(const char *folder, srcnn_error *error);
bool make_folders_for(const char *file, srcnn_error *error);

bool is_folder(const char *path);

/* For an operand: "-" never does, even if a folder has that name. */
bool names_folder(const char *path);

/* Whether it is "-", or a link to an open descriptor such as /dev/fd/63. */
bool is_standard_or_descriptor(const char *path);
