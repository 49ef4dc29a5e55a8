/* The process's descriptors, signals and terminal, where POSIX and Windows differ. */
#pragma once

#include "base/error.h"

#define INTERRUPTED "interrupted; no unfinished file was kept"

/* Must come before any thread starts or any file is opened. After it, the standard streams carry
 * bytes unchanged, no file can take the place of one that was closed, a closed pipe or a file size
 * limit is an error to report, and an interrupt leaves no unfinished file. */
bool prepare_process(srcnn_error *error);

/* How many more files may be open at once, counting no further than `enough`. */
int spare_descriptors(int enough);

/* Of the terminal on standard error, or 0 if that is not known. */
int terminal_columns(void);
