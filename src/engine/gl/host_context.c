#include "engine/gl/host_context.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glx.h>

host_context host_context_set_aside(void)
{
    host_context found = {.egl_api = eglQueryAPI(),
                          .egl_display = eglGetCurrentDisplay(),
                          .egl_context = eglGetCurrentContext(),
                          .egl_draw = eglGetCurrentSurface(EGL_DRAW),
                          .egl_read = eglGetCurrentSurface(EGL_READ),
                          .glx_display = glXGetCurrentDisplay(),
                          .glx_context = glXGetCurrentContext(),
                          .glx_draw = glXGetCurrentDrawable(),
                          .glx_read = glXGetCurrentReadDrawable()};
    if (found.egl_context)
        eglMakeCurrent(found.egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (found.glx_context)
        glXMakeContextCurrent(found.glx_display, None, None, NULL);
    return found;
}

void host_context_restore(const host_context *self)
{
    eglBindAPI(self->egl_api);
    if (self->egl_context)
        eglMakeCurrent(self->egl_display, self->egl_draw, self->egl_read, self->egl_context);
    if (self->glx_context)
        glXMakeContextCurrent(self->glx_display, self->glx_draw, self->glx_read, self->glx_context);
}
