#include "engine/gl/devices.h"

#include "engine/engine.h"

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

/* The caller's own context comes before EGL's devices. */
enum { OWN_CONTEXT = -1 };

static bool open_candidate(gl_context *context, egl_state *egl, const srcnn_gl_provider *own,
                           int candidate, needs wanted, srcnn_error *error)
{
    if (candidate == OWN_CONTEXT)
        return own && open_if_suited(context, own, wanted, error);
    return open_egl_device(context, egl, candidate, wanted, error);
}

static int hardware_count(void)
{
    int count = 0;
    for (int device = egl_device_count(); device-- > 0;)
        count += !egl_device_is_software(device);
    return count;
}

/* A laptop offers its slow GPU first. The fast one is that with memory of its own, or with more.
 * A context takes a tenth of a second, so the search ends at NVIDIA's, which is seldom the slower.
 */
static bool open_fastest_suited(gl_context *context, egl_state *egl, const srcnn_gl_provider *own,
                                needs wanted, srcnn_error *error)
{
    error_set(error, SRCNN_ERROR_UNAVAILABLE, "no OpenGL driver was found");
    int best = OWN_CONTEXT;
    GLint most_memory = -1;
    for (int candidate = OWN_CONTEXT, count = egl_device_count(); candidate < count; candidate++) {
        if (!open_candidate(context, egl, own, candidate, wanted, error))
            continue;
        if (!wanted.hardware || context->is_nvidia || hardware_count() < 2)
            return true;
        if (context->dedicated_kilobytes > most_memory) {
            most_memory = context->dedicated_kilobytes;
            best = candidate;
        }
        gl_context_close(context);
    }
    return most_memory >= 0 && open_candidate(context, egl, own, best, wanted, error);
}

static bool open_numbered(gl_context *context, egl_state *egl, int device, needs wanted,
                          srcnn_error *error)
{
    int count = egl_device_count();
    if (device < 0 || device >= count)
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE,
                    "there is no device %d: %d found, counted from 0", device, count);
    return open_egl_device(context, egl, device, wanted, error);
}

bool gl_open_best_device(gl_context *context, egl_state *egl, const srcnn_options *options,
                         srcnn_error *error)
{
    bool compute =
        options->backend == SRCNN_BACKEND_COMPUTE || options->backend == SRCNN_BACKEND_VULKAN;
    bool named = compute || options->backend == SRCNN_BACKEND_FRAGMENT;
    needs best = {.hardware = true, .compute = compute};
    needs least = {.hardware = !named, .compute = compute};
    if (!options->use_device)
        return open_fastest_suited(context, egl, options->gl_provider, best, error) ||
               (named && open_fastest_suited(context, egl, options->gl_provider, least, error));
    return open_numbered(context, egl, options->device, least, error);
}

bool gl_identify_device(int index, device_identity *identity, srcnn_error *error)
{
    egl_state egl;
    gl_context context;
    if (!open_numbered(&context, &egl, index, (needs){0}, error))
        return false;
    *identity = (device_identity){.hardware = context.hardware};
    if (context.tells_uuid)
        glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, identity->uuid);
    gl_context_close(&context);
    return true;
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
