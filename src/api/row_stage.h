/* Stages that make each row apart from the others, on all threads. */
#pragma once

#include "api/stage.h"

typedef struct row_stage row_stage;

/* Fills `row`. It and `spare` each hold four channels of the widest of the stage's pictures. */
typedef void row_maker(const row_stage *self, int y, float *row, float *spare);

struct row_stage {
    stage base;
    row_maker *make;
    int reach; /* rows of input needed above and below */

    /* Replaces `reach` for an input of another size. May be NULL. */
    span (*rows_needed)(const row_stage *self, int input, span rows);
    axis across, down; /* how the stage lies over such an input */

    pool *threads;
    buffer scratch;
    size_t row_floats;
    span target;
    srcnn_image result, views[MAX_STAGE_INPUTS];
    int view_rows[MAX_STAGE_INPUTS];
};

row_stage *row_stage_add(chain *owner, stage *input, int channels, row_maker *make);

/* Loads a whole row of an input. It must be one of those needed. */
void row_stage_load(const row_stage *self, int input, int y, float *row);

/* ---- alpha_stages.c ---- */

enum { BLEED_REACH = 8 };

stage *premultiply_stage(chain *owner, stage *input);
stage *unpremultiply_stage(chain *owner, stage *input);

/* Colours without alpha. Those that are hidden, or nearly, are taken from visible neighbours. */
stage *bleed_stage(chain *owner, stage *premultiplied);

stage *colour_stage(chain *owner, stage *input);
stage *alpha_stage(chain *owner, stage *input);

/* Removes a network's ripples from `enlarged` wherever `original` is plainly clear or solid. */
stage *settle_stage(chain *owner, stage *enlarged, stage *original, axis across, axis down);

/* Without `alpha`, the result is opaque. */
stage *join_stage(chain *owner, stage *colour, stage *alpha);

/* ---- grey_stages.c ---- */

/* Whether red, green and blue are equal in every pixel. */
bool has_no_colour(const srcnn_image *image);

/* From three equal channels to one, and back. */
stage *grey_stage(chain *owner, stage *input);
stage *spread_grey_stage(chain *owner, stage *input);

/* ---- wrap_stage.c ---- */

/* Those columns and rows of the source as an endlessly repeating texture. */
stage *wrap_stage(chain *owner, stage *source, span columns, span rows);
