/* The process's signals and terminal, where POSIX and Windows differ. */
#pragma once

/* Must come before any thread starts. After it, the standard streams carry bytes unchanged, a
 * closed pipe or a file size limit is an error to report, and an interrupt leaves no unfinished
 * file. */
void prepare_process(void);

/* Of the terminal on standard error, or 0 if that is not known. */
int terminal_columns(void);
