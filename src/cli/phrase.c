#include "cli/phrase.h"

#include "base/text.h"

void phrase_add_word(phrase *self, const char *word)
{
    TEXT_APPEND(self->text, "%s%s", *self->text ? " " : "", word);
}

phrase phrase_from_words(const char *words, const char *after_first, const char *before_last)
{
    phrase made = {0};
    for (int length; (length = next_word(&words)) > 0; words += length) {
        bool is_last = words[length] == '\0';
        if (*made.text)
            TEXT_APPEND(made.text, "%s%.*s", is_last ? before_last : ", ", length, words);
        else
            TEXT_APPEND(made.text, "%.*s%s", length, words, after_first);
    }
    return made;
}
