/* Models as the public interface offers them: built in, or from a file's bytes. */
#include "model/model.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "model/levels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const builtin_names[] = {"srcnn",      "fast",      "best",      "bicubic",
                                            "srcnn-jpeg", "fast-jpeg", "best-jpeg", "nearest"};
static const int builtin_scales[MAX_NATIVE_SCALES] = {2, 3, 4};

const char *srcnn_model_builtin_name(int index)
{
    return index >= 0 && index < COUNT_OF(builtin_names) ? builtin_names[index] : NULL;
}

static srcnn_model *model_without_networks(bool keeps_pixels, srcnn_error *error)
{
    srcnn_model *model = allocate(1, sizeof *model, error);
    if (model)
        model->keeps_pixels = keeps_pixels;
    return model;
}

static srcnn_model *model_from_files(const embedded_file *files, int count, srcnn_error *error)
{
    srcnn_model *model = allocate(1, sizeof *model, error);
    for (int i = 0; model && i < count; i++) {
        model->network_count++;
        if (!network_parse(&model->networks[i], files[i].bytes, files[i].size, model->warning,
                           error)) {
            srcnn_model_free(model);
            return NULL;
        }
    }
    return model;
}

srcnn_model *srcnn_model_builtin(const char *name, srcnn_error *error)
{
    name = name ? name : "";
    bool is_nearest = strcmp(name, "nearest") == 0;
    if (is_nearest || strcmp(name, "bicubic") == 0)
        return model_without_networks(is_nearest, error);
    embedded_file files[MAX_NATIVE_SCALES];
    for (int i = 0; i < MAX_NATIVE_SCALES; i++) {
        char file_name[64];
        snprintf(file_name, sizeof file_name, "%s-x%d.safetensors", name, builtin_scales[i]);
        const embedded_file *file = embedded_find(embedded_models, file_name);
        if (!file) {
            error_set(error, SRCNN_ERROR_ARGUMENT, "no built-in model is named \"%s\"", name);
            return NULL;
        }
        files[i] = *file;
    }
    return model_from_files(files, MAX_NATIVE_SCALES, error);
}

srcnn_model *srcnn_model_parse(const void *bytes, size_t size, srcnn_error *error)
{
    return model_from_files(&(embedded_file){.bytes = bytes, .size = bytes ? size : 0}, 1, error);
}

srcnn_model *srcnn_model_for_levels(const srcnn_model *model, double black, double white,
                                    srcnn_error *error)
{
    if (!model || !(black >= 0 && white - black > 1e-3 && white <= 1)) {
        error_set(error, SRCNN_ERROR_ARGUMENT, "it takes a model, and 0 <= black < white <= 1");
        return NULL;
    }
    srcnn_model *copy = model_without_networks(model->keeps_pixels, error);
    for (int i = 0; copy && i < model->network_count; i++) {
        network *net = &copy->networks[copy->network_count++];
        if (!network_copy(net, &model->networks[i], error) ||
            !network_absorb_levels(net, -black / (white - black), 1 / (white - black), error)) {
            srcnn_model_free(copy);
            return NULL;
        }
    }
    return copy;
}

const char *srcnn_model_warning(const srcnn_model *model)
{
    return *model->warning ? model->warning : NULL;
}

int srcnn_model_scale(const srcnn_model *model)
{
    return model->network_count > 0 ? model->networks[0].scale : builtin_scales[0];
}

double srcnn_model_cost(const srcnn_model *model, int scale)
{
    for (const network *net = model->networks; net < model->networks + model->network_count; net++)
        if (net->scale == scale)
            return network_multiply_adds(net) / (network_cell(net) * network_cell(net));
    return 0;
}

void srcnn_model_free(srcnn_model *model)
{
    for (int i = 0; model && i < model->network_count; i++)
        network_free(&model->networks[i]);
    free(model);
}
