/* Model files of other programs, which srcnn runs once they have been imported. */
#pragma once

#include "base/memory.h"

/* If a file that did not load is of a kind that the importer reads, replaces the error's message
 * with the command that imports it. */
void advise_importing(const char *path, const buffer *contents, srcnn_error *error);
