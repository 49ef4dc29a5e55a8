/* The srcnn/1 model file: what its metadata and tensors mean. */
#include "base/numbers.h"
#include "model/network.h"
#include "model/safetensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Finds a metadata value among `choices`, which ends in NULL. */
static bool read_choice(const safetensors *file, const char *key, const char *const *choices,
                        int *choice, srcnn_error *error)
{
    const char *value = safetensors_metadata(file, key);
    if (!value)
        return FAIL_DATA(error, "the metadata has no \"%s\", such as \"%s\"", key, choices[0]);
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(value, choices[*choice]) == 0)
            return true;
    return FAIL_DATA(error, "this version of srcnn does not know the %s \"%.40s\"", key, value);
}

static bool read_scale(const safetensors *file, int *scale, srcnn_error *error)
{
    const char *value = safetensors_metadata(file, "scale");
    if (!value)
        return FAIL_DATA(error, "the metadata has no \"scale\", such as \"2\"");
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < 2 || number > MAX_SCALE)
        return FAIL_DATA(error, "the scale \"%.40s\" is not a whole number from 2 to %d", value,
                         MAX_SCALE);
    *scale = (int)number;
    return true;
}

static bool read_metadata(network *self, const safetensors *file, bool *studio, srcnn_error *error)
{
    enum { BICUBIC, SHUFFLE, SUBPIXEL };
    enum { FULL, STUDIO };
    static const char *const formats[] = {"srcnn/1", NULL};
    static const char *const upsamples[] = {
        [BICUBIC] = "bicubic", [SHUFFLE] = "shuffle", [SUBPIXEL] = "subpixel", NULL};
    static const char *const lumas[] = {[FULL] = "full", [STUDIO] = "studio", NULL};
    int format, upsample, luma;
    if (!read_choice(file, "format", formats, &format, error) ||
        !read_scale(file, &self->scale, error) ||
        !read_choice(file, "upsample", upsamples, &upsample, error) ||
        !read_choice(file, "luma", lumas, &luma, error))
        return false;
    self->reads_enlarged = upsample == BICUBIC;
    self->yields_luma = upsample != SHUFFLE;
    *studio = luma == STUDIO;
    return true;
}

static bool check_shapes(const tensor *weight, const tensor *bias, int inputs, srcnn_error *error)
{
    const int *shape = weight->shape;
    if (shape[0] < 1 || shape[0] > MAX_CHANNELS)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%s has %d channels; the limit is 1 to %d",
                    weight->name, shape[0], MAX_CHANNELS);
    if (shape[1] != inputs)
        return FAIL_DATA(error, "%s takes %d channels, but is given %d", weight->name, shape[1],
                         inputs);
    if (shape[2] != shape[3] || shape[2] % 2 == 0 || shape[2] > MAX_KERNEL)
        return FAIL_DATA(error, "%s has a %dx%d kernel; it must be square, odd and at most %dx%d",
                         weight->name, shape[3], shape[2], MAX_KERNEL, MAX_KERNEL);
    if (bias->shape[0] != shape[0])
        return FAIL_DATA(error, "%s has %d values for %d channels", bias->name, bias->shape[0],
                         shape[0]);
    return true;
}

static bool add_layer(network *self, const safetensors *file, srcnn_error *error)
{
    int index = self->layer_count, inputs = index == 0 ? 1 : self->layers[index - 1].outputs;
    char weight_name[32], bias_name[32];
    snprintf(weight_name, sizeof weight_name, "conv%d.weight", index + 1);
    snprintf(bias_name, sizeof bias_name, "conv%d.bias", index + 1);
    tensor weight, bias;
    if (!safetensors_find(file, weight_name, 4, &weight, error) ||
        !safetensors_find(file, bias_name, 1, &bias, error) ||
        !check_shapes(&weight, &bias, inputs, error))
        return false;

    layer *added = &self->layers[self->layer_count++];
    *added = (layer){.inputs = inputs, .outputs = weight.shape[0], .kernel = weight.shape[2]};
    added->weights = tensor_values(&weight, error);
    added->biases = added->weights ? tensor_values(&bias, error) : NULL;
    return added->biases != NULL;
}

static bool read_layers(network *self, const safetensors *file, srcnn_error *error)
{
    /* Counting every weight makes a stray layer, which we would not run, an error. */
    int count = max_int(1, safetensors_count(file, ".weight"));
    if (count > MAX_LAYERS)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%d layers; the limit is %d", count, MAX_LAYERS);
    while (self->layer_count < count)
        if (!add_layer(self, file, error))
            return false;

    int outputs = self->layers[count - 1].outputs, cell = network_cell(self);
    if (outputs != cell * cell)
        return FAIL_DATA(error, "the last layer has %d channels; this upsample and scale need %d",
                         outputs, cell * cell);
    if (network_reach(self) > MAX_REACH)
        return FAIL(error, SRCNN_ERROR_LIMIT, "the kernels reach %d pixels in all; the limit is %d",
                    network_reach(self), MAX_REACH);
    return true;
}

bool network_parse(network *self, const void *bytes, size_t size, srcnn_error *error)
{
    self->id = network_new_id();

    safetensors file;
    if (!safetensors_open(&file, bytes, size, error))
        return false;
    bool studio = false;
    bool parsed = read_metadata(self, &file, &studio, error) && read_layers(self, &file, error);
    safetensors_close(&file);
    if (parsed && studio)
        network_absorb_levels(self, 16.0 / 255, 219.0 / 255);
    return parsed;
}
