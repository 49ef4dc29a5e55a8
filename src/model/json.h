/* What model files need of JSON, beyond cJSON's own calls. */
#pragma once

#include "base/error.h"

#include <cJSON.h>

/* NULL if `text` does not begin with a value, or if `whole` and more follows that. */
cJSON *json_parse(const char *text, size_t length, bool whole);

/* NULL if it is missing, or `object` is none. */
const cJSON *json_member(const cJSON *object, const char *key);

/* Finds the text of a member among `choices`, which ends in NULL. `owner` names the object. */
bool json_choice(const cJSON *object, const char *owner, const char *key,
                 const char *const *choices, int *choice, srcnn_error *error);

/* Refuses a member that is not among `keys`, which ends in NULL, or that comes twice. */
bool json_check_member(const cJSON *object, const char *owner, const cJSON *member,
                       const char *const *keys, srcnn_error *error);
