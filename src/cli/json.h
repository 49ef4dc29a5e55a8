/* One JSON object a line, on standard output. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* A string whose bytes that are not UTF-8 have become U+FFFD, or a null for NULL. */
cJSON *json_text(const char *text);

/* Adds `value`, or frees it. Either may be NULL after running out of memory. */
bool json_add(cJSON *object, const char *key, cJSON *value);

bool json_add_text(cJSON *object, const char *key, const char *text);

/* Rounds to `decimals` places. What is not finite becomes a null. */
bool json_add_number(cJSON *object, const char *key, double number, int decimals);

/* Prints the object if it is `complete`, and frees it. Returns whether it was printed. */
bool json_print(cJSON *object, bool complete);
