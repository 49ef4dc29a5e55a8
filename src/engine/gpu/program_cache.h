/* Compiled shaders, kept in a folder from run to run. Every failure here is silent, since compiling
 * is always the way out. A key must cover the driver and all that it compiles. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct program_binary {
    uint32_t format; /* in the driver's own numbering */
    uint32_t size;
    void *bytes;
} program_binary;

/* If it finds a whole binary, the caller frees its bytes. */
bool program_cache_load(const char *folder, uint64_t key, program_binary *found);

void program_cache_save(const char *folder, uint64_t key, const program_binary *binary);
