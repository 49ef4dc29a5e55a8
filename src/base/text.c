#include "base/text.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

char *text_format(srcnn_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

bool is_among_words(const char *word, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strlen(word) == length && strncasecmp(word, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}
