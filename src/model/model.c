/* Models as the public interface offers them: built in, or from a file's bytes. */
#include "model/model.h"

#include "base/memory.h"
#include "model/builtin_files.h"
#include "model/levels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int builtin_scales[MAX_NATIVE_SCALES] = {2, 3, 4};

static void discard(network *net)
{
    if (net)
        network_free(net);
    free(net);
}

static network *parse(const void *bytes, size_t size, char warning[WARNING_SIZE],
                      srcnn_error *error)
{
    network *net = allocate(1, sizeof *net, error);
    if (net && network_parse(net, bytes, size, warning, error))
        return net;
    discard(net);
    return NULL;
}

static bool change_levels(network *net, double offset, double gain, srcnn_error *error)
{
    return (offset == 0 && gain == 1) || network_absorb_levels(net, offset, gain, error);
}

/* Threads may each parse it, and the first to finish wins. A lock could be held at fork(). */
const network *model_network(const srcnn_model *self, int index, srcnn_error *error)
{
    native_scale *native = (native_scale *)&self->natives[index];
    network *winner = native->parsed;
    if (winner)
        return winner;
    if (!builtin_file_is_at_hand(native->file, error))
        return NULL;
    char warning[WARNING_SIZE];
    network *ours = parse(native->file->bytes, native->file->size, warning, error);
    if (ours && change_levels(ours, self->offset, self->gain, error) &&
        atomic_compare_exchange_strong(&native->parsed, &winner, ours))
        return ours;
    discard(ours);
    return winner;
}

static srcnn_model *model_create(srcnn_error *error)
{
    srcnn_model *model = allocate(1, sizeof *model, error);
    if (model)
        model->gain = 1;
    return model;
}

static bool find_files(srcnn_model *self, const char *name, srcnn_error *error)
{
    for (int i = 0; i < MAX_NATIVE_SCALES; i++) {
        char file_name[64];
        snprintf(file_name, sizeof file_name, "%s-x%d.safetensors", name, builtin_scales[i]);
        native_scale *native = &self->natives[self->network_count++];
        native->scale = builtin_scales[i];
        native->file = builtin_file_find(file_name);
        if (!native->file)
            return FAIL(error, SRCNN_ERROR_ARGUMENT, "no built-in model is named \"%s\"", name);
    }
    return true;
}

srcnn_model *srcnn_model_builtin(const char *name, srcnn_error *error)
{
    name = name ? name : "";
    srcnn_model *model = model_create(error);
    if (!model)
        return NULL;
    model->keeps_pixels = strcmp(name, "nearest") == 0;
    if (model->keeps_pixels || strcmp(name, "bicubic") == 0 || find_files(model, name, error))
        return model;
    srcnn_model_free(model);
    return NULL;
}

srcnn_model *srcnn_model_parse(const void *bytes, size_t size, srcnn_error *error)
{
    srcnn_model *model = model_create(error);
    network *net = model ? parse(bytes, bytes ? size : 0, model->warning, error) : NULL;
    if (!net) {
        srcnn_model_free(model);
        return NULL;
    }
    model->network_count = 1;
    model->natives[0].scale = net->scale;
    model->natives[0].parsed = net;
    model->runs_at_any_size = net->scale == 1;
    return model;
}

static bool copy_native(native_scale *self, const native_scale *original, double offset,
                        double gain, srcnn_error *error)
{
    self->scale = original->scale;
    self->file = original->file;
    if (self->file)
        return true;
    network *net = allocate(1, sizeof *net, error);
    self->parsed = net;
    return net && network_copy(net, original->parsed, error) &&
           change_levels(net, offset, gain, error);
}

/* The copy takes gain * sample + offset for what the original takes a sample for. */
static srcnn_model *model_copy(const srcnn_model *original, double offset, double gain,
                               srcnn_error *error)
{
    srcnn_model *copy = model_create(error);
    if (!copy)
        return NULL;
    copy->offset = original->offset + original->gain * offset;
    copy->gain = original->gain * gain;
    copy->keeps_pixels = original->keeps_pixels;
    copy->runs_at_any_size = original->runs_at_any_size;
    copy->network_count = original->network_count;
    for (int i = 0; i < copy->network_count; i++) {
        if (!copy_native(&copy->natives[i], &original->natives[i], offset, gain, error)) {
            srcnn_model_free(copy);
            return NULL;
        }
    }
    return copy;
}

srcnn_model *srcnn_model_for_levels(const srcnn_model *model, double black, double white,
                                    srcnn_error *error)
{
    if (model && black >= 0 && white - black > 1e-3 && white <= 1)
        return model_copy(model, -black / (white - black), 1 / (white - black), error);
    error_set(error, SRCNN_ERROR_ARGUMENT, "it takes a model, and 0 <= black < white <= 1");
    return NULL;
}

srcnn_model *srcnn_model_for_any_size(const srcnn_model *model, srcnn_error *error)
{
    if (!model) {
        error_set(error, SRCNN_ERROR_ARGUMENT, "the model is NULL");
        return NULL;
    }
    srcnn_model *copy = model_copy(model, 0, 1, error);
    if (copy)
        copy->runs_at_any_size = true;
    return copy;
}

const char *srcnn_model_warning(const srcnn_model *model)
{
    return *model->warning ? model->warning : NULL;
}

int srcnn_model_scale(const srcnn_model *model)
{
    return model->network_count > 0 ? model->natives[0].scale : builtin_scales[0];
}

double srcnn_model_cost(const srcnn_model *model, int scale)
{
    for (int i = 0; i < model->network_count; i++) {
        if (model->natives[i].scale != scale)
            continue;
        const network *net = model_network(model, i, NULL);
        return net ? network_multiply_adds(net) / (network_cell(net) * network_cell(net)) : NAN;
    }
    return 0;
}

void srcnn_model_free(srcnn_model *model)
{
    for (int i = 0; model && i < model->network_count; i++)
        discard(model->natives[i].parsed);
    free(model);
}
