/* What both techniques tell their shaders about a picture or a step. */
#pragma once

#include "engine/gl/shaders.h"
#include "engine/plan.h"
#include "engine/schedule.h"

/* For a shader that begins or finishes tiles of this network and kind of source. */
shader_recipe picture_recipe(const char *file, const network *net, const srcnn_image *source);

/* For a shader that runs a step, or a part of one that has this ending. */
shader_recipe step_recipe(const char *file, const step *work, const ending *end);

/* Puts such a shader to use, for one tile. */
void use_step_shader(GLuint shader, const schedule *order, const step *work, const ending *end,
                     const tile *part);
