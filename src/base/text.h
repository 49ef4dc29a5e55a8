#pragma once

#include "base/error.h"

/* A formatted string for free(), or NULL with `error` set. */
PRINTF_LIKE(2) char *text_format(srcnn_error *error, const char *format, ...);

/* Adds to the string in an array, which must have room. */
PRINTF_LIKE(3) void text_append(char *text, size_t size, const char *format, ...);
#define TEXT_APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)

/* Whether `text` occurs among bytes that need not be text. Windows has no memmem(). */
bool bytes_contain(const void *bytes, size_t size, const char *text);

/* The place of `text` among `strings`, which end with NULL, or -1. Letter case counts. */
int string_index(const char *text, const char *const *strings);

/* Moves `*words` past any spaces, and returns the length of the word there: 0 at the end. */
int next_word(const char **words);

/* The place of `word` among `words`, as for is_among_words(), or -1. */
int word_index(const char *word, const char *words);

/* Whether `word`, in any letter case, is one of `words`: lower case, separated by spaces. */
bool is_among_words(const char *word, const char *words);
