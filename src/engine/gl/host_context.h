/* The context that the program which calls us had current on this thread. */
#pragma once

typedef struct host_context {
    unsigned egl_api;
    void *egl_display, *egl_context, *egl_draw, *egl_read;
    void *glx_display, *glx_context;
    unsigned long glx_draw, glx_read;
} host_context;

/* Leaves the thread without one: EGL and GLX each refuse while the other has a context current. */
host_context host_context_set_aside(void);

void host_context_restore(const host_context *self);
