#include "base/text.h"

#include "base/memory.h"

#include <assert.h>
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

void text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    assert(strlen(text) + 1 < size); /* or it may have been cut short */
}

bool bytes_contain(const void *bytes, size_t size, const char *text)
{
    const char *haystack = bytes;
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++)
        if (haystack[at] == *text && memcmp(haystack + at, text, length) == 0)
            return true;
    return false;
}

int string_index(const char *text, const char *const *strings)
{
    for (int i = 0; strings[i]; i++)
        if (strcmp(text, strings[i]) == 0)
            return i;
    return -1;
}

int next_word(const char **words)
{
    *words += strspn(*words, " ");
    return (int)strcspn(*words, " ");
}

int word_index(const char *word, const char *words)
{
    for (int index = 0, length; (length = next_word(&words)) > 0; words += length, index++)
        if (strlen(word) == (size_t)length && strncasecmp(word, words, (size_t)length) == 0)
            return index;
    return -1;
}

bool is_among_words(const char *word, const char *words)
{
    return word_index(word, words) >= 0;
}
