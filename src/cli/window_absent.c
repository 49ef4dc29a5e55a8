/* For a build without OpenGL. */
#include "cli/window.h"

const srcnn_gl_provider *hidden_window(void)
{
    return NULL;
}
