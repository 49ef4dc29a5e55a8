/* Linked programs, kept in a folder from run to run. Every failure here is silent, since compiling
 * is always the way out. */
#pragma once

#include "engine/gl/context.h"

#include <stdint.h>

/* `key` must cover the driver and all source text. Returns whether `shader` is now linked. */
bool binary_load(const char *folder, uint64_t key, GLuint shader);
void binary_save(const char *folder, uint64_t key, GLuint shader);
