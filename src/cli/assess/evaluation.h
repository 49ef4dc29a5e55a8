/* The state of srcnn eval, and its table: a column for each model, and then the picture's name. */
#pragma once

#include "cli/assess/assessment.h"
#include "cli/assess/scoring.h"
#include "cli/models.h"

typedef struct attempt {
    score found;
    double seconds;
    bool denoised;
} attempt;

typedef struct contestant {
    model_pair models;
    attempt latest, total;
} contestant;

typedef struct evaluation {
    assessment run;
    srcnn_upscaler *upscaler;
    int count;
    contestant contestants[1 + MAX_MODELS];

    /* A round takes all pictures at one scale. */
    int round, scale;
    size_t scored;
    double megapixels;
} evaluation;

void print_heading(const evaluation *self);

/* Each contestant's latest. */
void print_scores(const evaluation *self, const char *name);

void print_speeds(const evaluation *self);
