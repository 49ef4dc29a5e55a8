#pragma once

/* Has Ctrl-C and its kin remove unfinished files, and has broken pipes and file size limits come
 * back as errors from writes. Call it before any thread starts. */
void handle_signals(void);
