#include "model/safetensors.h"

#include "base/bytes.h"
#include "base/floats.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "model/json.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_SIZE = 8, MAX_HEADER_SIZE = 1 << 20 };

bool safetensors_open(safetensors *file, const void *bytes, size_t size, srcnn_error *error)
{
    const uint8_t *start = bytes;
    if (size <= LENGTH_SIZE || start[LENGTH_SIZE] != '{')
        return FAIL_DATA(error, "not a safetensors file");
    uint64_t header_size = load_uint(start, LENGTH_SIZE, LITTLE_END);
    if (header_size > size - LENGTH_SIZE)
        return FAIL_DATA(error, "the file is cut off within its header");
    if (header_size > MAX_HEADER_SIZE)
        return FAIL(error, SRCNN_ERROR_LIMIT, "the header is larger than the limit of 1 MiB");

    char *text = allocate(header_size + 1, 1, error);
    if (!text)
        return false;
    memcpy(text, start + LENGTH_SIZE, header_size);
    *file = (safetensors){.tensors = json_parse(text, header_size, false),
                          .data = start + LENGTH_SIZE + header_size,
                          .data_size = size - LENGTH_SIZE - header_size};
    free(text);
    if (!file->tensors)
        return FAIL_DATA(error, "the header is not valid JSON");
    file->metadata = cJSON_DetachItemFromObjectCaseSensitive(file->tensors, "__metadata__");
    return true;
}

void safetensors_close(safetensors *file)
{
    cJSON_Delete(file->tensors);
    cJSON_Delete(file->metadata);
}

const char *safetensors_metadata(const safetensors *file, const char *key)
{
    return cJSON_GetStringValue(json_member(file->metadata, key));
}

int safetensors_count(const safetensors *file, const char *suffix)
{
    int count = 0;
    for (const cJSON *entry = file->tensors->child; entry; entry = entry->next) {
        const char *ending = strrchr(entry->string, suffix[0]);
        count += ending && strcmp(ending, suffix) == 0;
    }
    return count;
}

/* Reads an array of exactly `count` whole numbers from 0 to INT_MAX. */
static bool read_integers(const cJSON *array, int count, int *values)
{
    if (!cJSON_IsArray(array) || cJSON_GetArraySize(array) != count)
        return false;
    for (int i = 0; i < count; i++) {
        double value = cJSON_GetNumberValue(cJSON_GetArrayItem(array, i));
        if (!(value >= 0 && value <= INT_MAX && value == floor(value)))
            return false;
        values[i] = (int)value;
    }
    return true;
}

bool safetensors_has(const safetensors *file, const char *name)
{
    return json_member(file->tensors, name) != NULL;
}

bool safetensors_list(const safetensors *file, char *names, size_t size)
{
    size_t used = 0;
    for (const cJSON *entry = file->tensors->child; entry && used < size; entry = entry->next)
        used +=
            (size_t)snprintf(names + used, size - used, "%s%s", used ? ", " : "", entry->string);
    if (used >= size)
        memcpy(names + size - sizeof "...", "...", sizeof "...");
    return file->tensors->child != NULL;
}

bool safetensors_take(safetensors *file, const char *name, int dimensions, tensor *found,
                      srcnn_error *error)
{
    const cJSON *entry = json_member(file->tensors, name);
    if (!entry)
        return FAIL_DATA(error, "tensor %s is missing", name);
    *found = (tensor){.name = name, .count = 1};

    const char *type = cJSON_GetStringValue(json_member(entry, "dtype"));
    if (!type || (strcmp(type, "F32") != 0 && strcmp(type, "F16") != 0))
        return FAIL_DATA(error, "%s has dtype %.16s; save it as F32 or F16", name,
                         type ? type : "none");
    found->value_size = strcmp(type, "F32") == 0 ? 4 : 2;

    if (!read_integers(json_member(entry, "shape"), dimensions, found->shape))
        return FAIL_DATA(error, "%s needs a shape of %d whole numbers", name, dimensions);
    for (int i = 0; i < dimensions; i++)
        found->count = size_product(found->count, (size_t)found->shape[i]);

    int offsets[2];
    if (!read_integers(json_member(entry, "data_offsets"), 2, offsets) || offsets[0] > offsets[1] ||
        (size_t)(offsets[1] - offsets[0]) != size_product(found->count, found->value_size))
        return FAIL_DATA(error, "the data_offsets of %s do not match its shape", name);
    if ((size_t)offsets[1] > file->data_size)
        return FAIL_DATA(error, "the file is cut off: %s lies past its end", name);
    file->taken_size += (size_t)(offsets[1] - offsets[0]);
    if (file->forbids_overlap && file->taken_size > file->data_size)
        return FAIL_DATA(error, "the tensors up to %s share their bytes", name);
    found->bytes = file->data + offsets[0];
    cJSON_DeleteItemFromObjectCaseSensitive(file->tensors, name);
    return true;
}

/* Each size is a constant, so that the conversion is compiled for it: every run waits for this. */
static float value_at(const tensor *self, size_t index)
{
    if (self->value_size == 4)
        return (float)float_from(load_le(self->bytes + 4 * index, 4), 32);
    return (float)float_from(load_le(self->bytes + 2 * index, 2), 16);
}

float *tensor_values(const tensor *self, srcnn_error *error)
{
    float *values = allocate(self->count, sizeof *values, error);
    for (size_t i = 0; values && i < self->count; i++) {
        values[i] = value_at(self, i);
        if (!isfinite(values[i])) {
            FAIL_DATA(error, "%s holds NaN or infinity", self->name);
            free(values);
            return NULL;
        }
    }
    return values;
}
