#include "model/builtin_models.h"

#include "base/numbers.h"
#include "srcnn.h"

#include <string.h>

/* Callers know the models by their indices too, so a new one goes at the end. The break-even
 * qualities are measured on the validation pictures: see docs/models.md. */
const builtin_model builtin_models[] = {
    {.name = "srcnn",
     .summary = "the default: SRCNN's three layers, 9-1-5",
     .worn_name = "srcnn-jpeg",
     .break_even = 86},
    {.name = "fast",
     .summary = "seven small layers: less work, and sharper",
     .worn_name = "fast-jpeg",
     .break_even = 91},
    {.name = "best",
     .summary = "18 layers of 64 channels, in colour: the sharpest",
     .worn_name = "best-jpeg",
     .break_even = 96},
    {.name = "bicubic", .summary = "no network"},
    {.name = "srcnn-jpeg"},
    {.name = "fast-jpeg"},
    {.name = "best-jpeg"},
    {.name = "nearest", .summary = "whole pixels and no new colours, for pixel art"},
    {0},
};

const builtin_model *builtin_model_find(const char *name)
{
    for (const builtin_model *row = builtin_models; row->name; row++)
        if (strcmp(name, row->name) == 0)
            return row;
    return NULL;
}

const char *srcnn_model_builtin_name(int index)
{
    return index >= 0 && index < COUNT_OF(builtin_models) ? builtin_models[index].name : NULL;
}
