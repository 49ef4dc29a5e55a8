/* Contexts that need no display, straight from EGL's list of devices. */
#pragma once

#include "base/error.h"

/* What a provider needs to remember. It must stay in place while its context lives. */
typedef struct egl_state {
    int device;
    unsigned api;
    void *display, *context;
} egl_state;

int egl_device_count(void);

/* Known without making a context, which for a software renderer is slow. */
bool egl_device_is_software(int device);

srcnn_gl_provider egl_provider(egl_state *state, int device);
