/* Which OpenGL device to use. */
#pragma once

#include "engine/gl/context.h"
#include "engine/gl/egl.h"

/* Opens the best context that suits the options, and leaves it current. */
bool gl_open_best_device(gl_context *context, egl_state *egl, const srcnn_options *options,
                         srcnn_error *error);
