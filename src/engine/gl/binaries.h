/* Linked programs, kept in a folder from run to run. Every failure here is silent, since compiling
 * is always the way out. */
#pragma once

#include "engine/gl/context.h"

#include <stdint.h>

/* FNV-1a. Start from 0. */
uint64_t hash_more(uint64_t so_far, const void *bytes, size_t size);

/* `key` must cover the driver and all source text. Returns whether `shader` is now linked. */
bool binary_load(const char *folder, uint64_t key, GLuint shader);
void binary_save(const char *folder, uint64_t key, GLuint shader);
