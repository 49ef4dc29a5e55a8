#include "model/model_file.h"

#include "model/json.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 80, LIST_SIZE = WARNING_SIZE / 2 };

bool read_choice(const safetensors *file, const char *key, const char *const *choices, int *choice,
                 srcnn_error *error)
{
    return json_choice(file->metadata, "the metadata", key, choices, choice, error);
}

bool read_scale(const safetensors *file, int smallest, int *scale, srcnn_error *error)
{
    const char *value = safetensors_metadata(file, "scale");
    if (!value)
        return FAIL_DATA(error, "the metadata has no \"scale\", such as \"2\"");
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < smallest || number > MAX_SCALE)
        return FAIL_DATA(error, "the scale \"%.40s\" is not a whole number from %d to %d", value,
                         smallest, MAX_SCALE);
    *scale = (int)number;
    return true;
}

float *read_channels(safetensors *file, const char *name, const char *part, int channels,
                     srcnn_error *error)
{
    char full_name[NAME_SIZE];
    snprintf(full_name, sizeof full_name, "%s.%s", name, part);
    tensor found;
    if (!safetensors_take(file, full_name, 1, &found, error))
        return NULL;
    if (found.shape[0] == channels)
        return tensor_values(&found, error);
    FAIL_DATA(error, "%s has %d values for %d channels", full_name, found.shape[0], channels);
    return NULL;
}

static bool check_weight(const tensor *weight, int inputs, srcnn_error *error)
{
    const int *shape = weight->shape;
    if (shape[0] < 1 || shape[0] > MAX_CHANNELS)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%s has %d channels; the limit is 1 to %d",
                    weight->name, shape[0], MAX_CHANNELS);
    if (shape[1] != inputs)
        return FAIL_DATA(error, "%s takes %d channels, but is given %d", weight->name, shape[1],
                         inputs);
    if (shape[2] != shape[3] || shape[2] % 2 == 0 || shape[2] > MAX_KERNEL)
        return FAIL_DATA(error,
                         "%s has a %dx%d kernel; it must be square and odd, and the limit is %dx%d",
                         weight->name, shape[3], shape[2], MAX_KERNEL, MAX_KERNEL);
    return true;
}

bool read_convolution(node *conv, safetensors *file, const char *name, srcnn_error *error)
{
    char full_name[NAME_SIZE];
    snprintf(full_name, sizeof full_name, "%s.weight", name);
    tensor weight;
    if (!safetensors_take(file, full_name, 4, &weight, error) ||
        !check_weight(&weight, conv->inputs, error))
        return false;
    conv->outputs = weight.shape[0];
    conv->kernel = weight.shape[2];
    conv->constants = read_channels(file, name, "bias", conv->outputs, error);
    conv->weights = conv->constants ? tensor_values(&weight, error) : NULL;
    return conv->weights != NULL;
}

static bool refuse_unused(const safetensors *file, srcnn_error *error)
{
    char names[LIST_SIZE];
    return !safetensors_list(file, names, sizeof names) ||
           FAIL_DATA(error, "no node uses these tensors: %s", names);
}

/* The first release passed over such tensors, so its format must go on loading with them. */
static void warn_of_unused(const safetensors *file, char warning[WARNING_SIZE])
{
    char names[LIST_SIZE];
    if (safetensors_list(file, names, sizeof names))
        snprintf(warning, WARNING_SIZE, "it runs without these unused tensors: %s", names);
}

static bool read_network(network *self, safetensors *file, char warning[WARNING_SIZE],
                         srcnn_error *error)
{
    enum { CHAIN, GRAPH };
    static const char *const formats[] = {[CHAIN] = "srcnn/1", [GRAPH] = "srcnn/2", NULL};
    int format;
    if (!read_choice(file, "format", formats, &format, error))
        return false;
    if (format == GRAPH)
        return read_graph(self, file, error) && refuse_unused(file, error);
    if (!read_chain(self, file, error))
        return false;
    warn_of_unused(file, warning);
    return true;
}

bool network_parse(network *self, const void *bytes, size_t size, char warning[WARNING_SIZE],
                   srcnn_error *error)
{
    safetensors file;
    if (!safetensors_open(&file, bytes, size, error))
        return false;
    bool parsed = read_network(self, &file, warning, error);
    safetensors_close(&file);
    return parsed;
}
