#pragma once

#include "srcnn.h"

/* A WebGL 2 context on a canvas of its own. `handle` must stay in place while that lives. */
srcnn_gl_provider webgl_provider(int *handle);
