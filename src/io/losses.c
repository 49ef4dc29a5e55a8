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
    if (++self->count == MAX_LOSSES)
        snprintf(note, sizeof self->notes[0], "more is lost than is listed here");
}

void note_losses(losses *self, const losses *more)
{
    for (int i = 0; i < more->count; i++)
        note_loss(self, "%s", more->notes[i]);
}

plain_name plain_name_of(const uint8_t *bytes, size_t size)
{
    plain_name name = {0};
    for (size_t i = 0; i < size && i + 1 < sizeof name.text && bytes[i] >= ' ' && bytes[i] <= '~';
         i++)
        name.text[i] = (char)bytes[i];
    return name;
}
