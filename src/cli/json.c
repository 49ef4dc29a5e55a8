#include "cli/json.h"

#include "base/memory.h"
#include "cli/console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cJSON *json_text(const char *text)
{
    static const char replacement[3] = "\xEF\xBF\xBD";
    if (!text)
        return cJSON_CreateNull();
    char *valid = allocate(strlen(text) + 1, sizeof replacement, NULL), *next = valid;
    while (valid && *text) {
        size_t length = (size_t)utf8_length(text);
        if (length > 0) {
            memcpy(next, text, length);
            next += length;
            text += length;
        } else {
            memcpy(next, replacement, sizeof replacement);
            next += sizeof replacement;
            text++;
        }
    }
    cJSON *string = valid ? cJSON_CreateString(valid) : NULL;
    free(valid);
    return string;
}

bool json_add(cJSON *object, const char *key, cJSON *value)
{
    if (cJSON_AddItemToObjectCS(object, key, value))
        return true;
    cJSON_Delete(value);
    return false;
}

bool json_add_text(cJSON *object, const char *key, const char *text)
{
    return json_add(object, key, json_text(text));
}

bool json_add_number(cJSON *object, const char *key, double number, int decimals)
{
    double unit = pow(10, decimals);
    return json_add(object, key,
                    isfinite(number) ? cJSON_CreateNumber(round(number * unit) / unit)
                                     : cJSON_CreateNull());
}

bool json_print(cJSON *object, bool complete)
{
    char *line = complete ? cJSON_PrintUnformatted(object) : NULL;
    bool printed = line && printf("%s\n", line) > 0 && fflush(stdout) == 0;
    cJSON_free(line);
    cJSON_Delete(object);
    return printed;
}
