/* Short text that is put together from a table's names. */
#pragma once

/* Starts as all zeros. */
typedef struct phrase {
    char text[200];
} phrase;

/* Adds to a list of words with spaces between them. */
void phrase_add_word(phrase *self, const char *word);

/* Such a list as a sentence has it: "a b c" becomes "a`after_first`, b`before_last`c". */
phrase phrase_from_words(const char *words, const char *after_first, const char *before_last);
