#pragma once

#include "base/error.h"

/* A formatted string for free(), or NULL with `error` set. */
PRINTF_LIKE(2) char *text_format(srcnn_error *error, const char *format, ...);

/* Whether `word`, in any letter case, is one of `words`: lower case, separated by spaces. */
bool is_among_words(const char *word, const char *words);
