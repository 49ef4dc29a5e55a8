/* Enlarges one frame of a video: luma on the engine, and chroma meanwhile on the calling thread. */
#pragma once

#include "cli/upscale/verifier.h"
#include "io/codecs/y4m.h"

/* What all frames of a video share. */
typedef struct frame_recipe {
    y4m_format from, to;
    pipeline *line;
    srcnn_upscaler *engine;
    srcnn_model *luma_model, *chroma_model;
    bool wrap, verify, keeps_pixels;
} frame_recipe;

/* Makes the two models, once `from` is known. Free the recipe even if this fails. */
bool frame_recipe_prepare(frame_recipe *self, const srcnn_model *model, srcnn_error *error);
void frame_recipe_free(frame_recipe *self);

/* One thread's frame. */
typedef struct frame {
    uint8_t *source, *result;
    srcnn_upscaler *resizer;
    verifier second_opinion; /* on luma; the owner finishes it */
} frame;

/* Free the frame even if this fails. */
bool frame_create(frame *self, const frame_recipe *recipe, srcnn_error *error);
bool frame_enlarge(frame *self, const frame_recipe *recipe, int64_t rank, srcnn_error *error);
void frame_free(frame *self);
