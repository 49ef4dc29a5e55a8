/* The files of the built-in models. They are compiled in, except on the web, which fetches them. */
#pragma once

#include "base/embedded.h"
#include "base/error.h"

/* NULL if there is none of that name. Its bytes may be read only once it is at hand. */
const embedded_file *builtin_file_find(const char *name);

bool builtin_file_is_at_hand(const embedded_file *file, srcnn_error *error);
