/* What a file loses on its way through, in words for the user. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { MAX_LOSSES = 12 };

typedef struct losses {
    int count;
    char notes[MAX_LOSSES][200];
} losses;

/* Adds a note, unless it is there already. The last place says that there were more. */
PRINTF_LIKE(2) void note_loss(losses *self, const char *format, ...);

void note_losses(losses *self, const losses *more);

/* A name that a file gives, as far as it is plain text and fits. */
typedef struct plain_name {
    char text[40];
} plain_name;

plain_name plain_name_of(const uint8_t *bytes, size_t size);
