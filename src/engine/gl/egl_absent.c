/* For Windows and macOS, which have no EGL, and so no devices of the library's own. */
#include "engine/gl/egl.h"

int egl_device_count(void)
{
    return 0;
}

bool egl_device_is_software(int device)
{
    (void)device;
    return false;
}

srcnn_gl_provider egl_provider(egl_state *state, int device)
{
    (void)state, (void)device;
    return (srcnn_gl_provider){0};
}
