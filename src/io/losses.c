#include "io/losses.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void note_loss(losses *self, const char *format, ...)
{
    if (self->count == MAX_LOSSES)
        return;
    char *note = self->notes[self->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof self->notes[0], format, arguments);
    va_end(arguments);
    for (int i = 0; i < self->count; i++)
        if (strcmp(self->notes[i], note) == 0)
            return;
    self->count++;
}
