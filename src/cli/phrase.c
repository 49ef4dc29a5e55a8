#include "cli/phrase.h"

#include "base/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void phrase_append(phrase *self, const char *format, ...)
{
    size_t used = strlen(self->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->text + used, sizeof self->text - used, format, arguments);
    va_end(arguments);
    assert(strlen(self->text) + 1 < sizeof self->text); /* or it may have been cut short */
}

void phrase_add_word(phrase *self, const char *word)
{
    phrase_append(self, "%s%s", *self->text ? " " : "", word);
}

phrase phrase_from_words(const char *words, const char *after_first, const char *before_last)
{
    phrase made = {0};
    for (int length; (length = next_word(&words)) > 0; words += length) {
        bool is_last = words[length] == '\0';
        if (*made.text)
            phrase_append(&made, "%s%.*s", is_last ? before_last : ", ", length, words);
        else
            phrase_append(&made, "%.*s%s", length, words, after_first);
    }
    return made;
}
