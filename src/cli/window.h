#pragma once

#include "srcnn.h"

/* OpenGL from a hidden GLFW window, for the main thread alone. NULL if there is no display. */
const srcnn_gl_provider *hidden_window(void);
