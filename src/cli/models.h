/* Models by name, and the choice between a model and its variant for worn pictures. */
#pragma once

#include "cli/settings.h"

typedef struct model_pair {
    const char *name;
    denoising denoise;
    srcnn_model *clean, *for_worn; /* the second is NULL if there is none, or it is not wanted */
    int break_even;                /* the highest JPEG quality at which the second does better */
} model_pair;

/* A built-in model, or else a model file. An unknown name is an ARGUMENT error. */
srcnn_model *load_model(const char *name_or_path, bool quiet, srcnn_error *error);

/* Free the pair even if this fails. */
bool model_pair_load(model_pair *self, const char *name_or_path, denoising denoise, bool quiet,
                     srcnn_error *error);
void model_pair_free(model_pair *self);

enum { REASON_SIZE = 128 };

typedef struct variant {
    const srcnn_model *model;
    bool is_for_worn;
    char reason[REASON_SIZE]; /* follows "as" */
} variant;

/* For a decoded picture, or a video's first frame. */
variant model_pair_choose(const model_pair *self, const picture *source);

void list_models(void);
