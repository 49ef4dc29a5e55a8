/* The safetensors container: an 8-byte length, that much JSON, then the tensors' bytes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { MAX_DIMENSIONS = 4 };

typedef struct safetensors {
    struct cJSON *tensors; /* those that have not been taken */
    struct cJSON *metadata;
    const uint8_t *data;
    size_t data_size, taken_size;
    bool forbids_overlap; /* by which a small file could fill any memory */
} safetensors;

typedef struct tensor {
    const char *name;
    int shape[MAX_DIMENSIONS];
    size_t count;
    int value_size;
    const uint8_t *bytes;
} tensor;

/* `bytes` must outlive the file. */
bool safetensors_open(safetensors *file, const void *bytes, size_t size, srcnn_error *error);
void safetensors_close(safetensors *file);

/* The text under a metadata key, or NULL. */
const char *safetensors_metadata(const safetensors *file, const char *key);

/* The number of tensors whose name ends in `suffix`. */
int safetensors_count(const safetensors *file, const char *suffix);

bool safetensors_has(const safetensors *file, const char *name);

/* Takes an F32 or F16 tensor of so many dimensions, whose bytes lie within the file. */
bool safetensors_take(safetensors *file, const char *name, int dimensions, tensor *found,
                      srcnn_error *error);

/* Names the tensors that are left, as many as fit, and returns whether there are any. */
bool safetensors_list(const safetensors *file, char *names, size_t size);

/* The values, all finite, for free(); or NULL. */
float *tensor_values(const tensor *self, srcnn_error *error);
