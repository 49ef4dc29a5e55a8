/* Files that the build compiles into the library: see src/cmake/embed.cmake. */
#pragma once

#include <stddef.h>

typedef struct embedded_file {
    const char *name;
    const char *bytes; /* followed by a NUL, so that text is a C string */
    size_t size;
} embedded_file;

/* Each list ends with a NULL name. */
extern const embedded_file embedded_shaders[];
extern const embedded_file embedded_spirv[];
extern const embedded_file embedded_models[];
extern const embedded_file embedded_page[]; /* in the program alone */

/* The file of that name in the list, or NULL. */
const embedded_file *embedded_find(const embedded_file *files, const char *name);
