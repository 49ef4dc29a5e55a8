#include "engine/gl/devices.h"

#include <stdio.h>

typedef struct needs {
    bool hardware, compute;
} needs;

static bool open_if_suited(gl_context *context, const srcnn_gl_provider *provider, needs wanted,
                           srcnn_error *error)
{
    if (!gl_context_open(context, provider, error))
        return false;
    if (wanted.hardware && !context->hardware)
        error_set(error, SRCNN_ERROR_UNAVAILABLE, "OpenGL runs only in software here");
    else if (wanted.compute && context->version < 43)
        error_set(error, SRCNN_ERROR_UNAVAILABLE, "compute needs OpenGL 4.3, and this is %s",
                  context->name);
    else
        return true;
    gl_context_close(context);
    return false;
}

static bool open_egl_device(gl_context *context, egl_state *egl, int device, needs wanted,
                            srcnn_error *error)
{
    if (wanted.hardware && egl_device_is_software(device))
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "OpenGL runs only in software here");
    srcnn_gl_provider provider = egl_provider(egl, device);
    return open_if_suited(context, &provider, wanted, error);
}

static bool open_first_suited(gl_context *context, egl_state *egl, const srcnn_gl_provider *own,
                              needs wanted, srcnn_error *error)
{
    error_set(error, SRCNN_ERROR_UNAVAILABLE, "no OpenGL driver was found");
    if (own && open_if_suited(context, own, wanted, error))
        return true;
    for (int device = 0, count = egl_device_count(); device < count; device++)
        if (open_egl_device(context, egl, device, wanted, error))
            return true;
    return false;
}

bool gl_open_best_device(gl_context *context, egl_state *egl, const srcnn_options *options,
                         srcnn_error *error)
{
    bool compute = options->backend == SRCNN_BACKEND_COMPUTE;
    bool named = compute || options->backend == SRCNN_BACKEND_FRAGMENT;
    needs best = {.hardware = true, .compute = compute};
    needs least = {.hardware = !named, .compute = compute};
    if (!options->use_device)
        return open_first_suited(context, egl, options->gl_provider, best, error) ||
               (named && open_first_suited(context, egl, options->gl_provider, least, error));

    int count = egl_device_count();
    if (options->device < 0 || options->device >= count)
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE,
                    "there is no device %d: %d found, counted from 0", options->device, count);
    return open_egl_device(context, egl, options->device, least, error);
}

bool srcnn_describe_device(int index, srcnn_device *device)
{
    if (index < 0 || index >= egl_device_count())
        return false;
    egl_state egl;
    gl_context context;
    srcnn_error error;
    bool usable = open_egl_device(&context, &egl, index, (needs){0}, &error);
    *device = (srcnn_device){.usable = usable, .hardware = usable && context.hardware};
    snprintf(device->name, sizeof device->name, "%.255s", usable ? context.name : error.message);
    if (usable)
        gl_context_close(&context);
    return true;
}
