#include "model/json.h"

#include "base/text.h"

#include <pthread.h>

cJSON *json_parse(const char *text, size_t length, bool whole)
{
    /* Every parse writes cJSON's one global error position. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    /* With its NUL: older cJSON looks one byte past a text that stops short. */
    cJSON *json = cJSON_ParseWithLengthOpts(text, length + 1, NULL, whole);
    pthread_mutex_unlock(&lock);
    return json;
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

bool json_choice(const cJSON *object, const char *owner, const char *key,
                 const char *const *choices, int *choice, srcnn_error *error)
{
    const char *value = cJSON_GetStringValue(json_member(object, key));
    if (!value)
        return FAIL_DATA(error, "%s has no \"%s\", such as \"%s\"", owner, key, choices[0]);
    *choice = string_index(value, choices);
    return *choice >= 0 ||
           FAIL_DATA(error, "this version of srcnn does not know the %s \"%.40s\" that %s has", key,
                     value, owner);
}

bool json_check_member(const cJSON *object, const char *owner, const cJSON *member,
                       const char *const *keys, srcnn_error *error)
{
    if (string_index(member->string, keys) < 0)
        return FAIL_DATA(error, "%s has \"%.60s\", which srcnn would not use", owner,
                         member->string);
    return json_member(object, member->string) == member ||
           FAIL_DATA(error, "%s has \"%s\" twice", owner, member->string);
}
