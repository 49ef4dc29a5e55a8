/* What a file loses on its way through, in words for the user. */
#pragma once

#include "base/error.h"

enum { MAX_LOSSES = 12 };

typedef struct losses {
    int count;
    char notes[MAX_LOSSES][200];
} losses;

/* Adds a note, unless it is there already. */
PRINTF_LIKE(2) void note_loss(losses *self, const char *format, ...);
