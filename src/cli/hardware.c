#include "cli/hardware.h"

#include "base/system.h"
#include "cli/cache_folder.h"
#include "cli/console.h"
#include "cli/window.h"

#include <stdlib.h>

/* --verify is there to judge the GPU, so it must not quietly leave one that is wrong. */
static srcnn_upscaler *open_with(srcnn_options options, bool stays_on_gpu, srcnn_error *error)
{
    if (stays_on_gpu && options.backend == SRCNN_BACKEND_AUTO) {
        srcnn_options insistent = options;
        insistent.backend = SRCNN_BACKEND_GPU;
        srcnn_upscaler *upscaler = srcnn_open(&insistent, error);
        if (upscaler)
            return upscaler;
    }
    return srcnn_open(&options, error);
}

srcnn_upscaler *open_upscaler(const settings *given, srcnn_error *error)
{
    char *cache = avoids_opengl(given) ? NULL : cache_folder();
    srcnn_options options = {.size = sizeof options,
                             .backend = given->backend,
                             .threads = given->threads,
                             .tile = given->tile,
                             .use_device = given->device >= 0,
                             .device = given->device,
                             .gl_provider = hidden_window(),
                             .cache_folder = cache,
                             .precision = given->precision,
                             .expected_multiply_adds = given->expected_multiply_adds};
    srcnn_upscaler *upscaler = open_with(options, given->verify, error);
    free(cache);
    if (!upscaler) {
        if (error->status == SRCNN_ERROR_UNAVAILABLE && !avoids_opengl(given))
            error_set(error, error->status, "%s; see --list-devices, or use --cpu", error->message);
        return NULL;
    }
    srcnn_backend backend = follow_backend(upscaler, SRCNN_BACKEND_AUTO, given);
    if (given->verbose)
        say("backend %s: %s", srcnn_backend_name(backend), srcnn_get_info(upscaler)->device);
    return upscaler;
}

srcnn_backend follow_backend(const srcnn_upscaler *upscaler, srcnn_backend earlier,
                             const settings *given)
{
    const srcnn_info *info = srcnn_get_info(upscaler);
    if (info->backend == earlier || info->backend == SRCNN_BACKEND_VULKAN || given->quiet)
        return info->backend;
    const char *name = srcnn_backend_name(info->backend), *reason = info->fallback_reason;
    if (!reason && (given->verbose || given->backend == SRCNN_BACKEND_VULKAN))
        reason = info->precision_reason;
    if (reason && info->backend == SRCNN_BACKEND_CPU)
        say("using the CPU: %s", reason);
    else if (reason)
        say("using the %s backend: %s", name, reason);
    return info->backend;
}

double working_seconds(const srcnn_upscaler *upscaler)
{
    return clock_seconds() - srcnn_get_info(upscaler)->timings.compile;
}

/* Where EGL has no such device, as on Windows and macOS, a window may. It has no number. */
static bool list_window(srcnn_backend backend, const char *kind)
{
    srcnn_options options = {
        .size = sizeof options, .backend = backend, .threads = 1, .gl_provider = hidden_window()};
    srcnn_upscaler *upscaler = options.gl_provider ? srcnn_open(&options, NULL) : NULL;
    if (!upscaler)
        return false;
    printf("-  %-8s  %s\n", kind, srcnn_get_info(upscaler)->device);
    srcnn_close(upscaler);
    return true;
}

static const char *kind_of(const srcnn_device *device)
{
    if (!device->usable)
        return "unusable";
    return device->hardware ? "hardware" : "software";
}

void list_devices(void)
{
    bool any_usable = false, any_hardware = false;
    srcnn_device device;
    for (int i = 0; srcnn_describe_device(i, &device); i++) {
        printf("%d  %-8s  %s\n", i, kind_of(&device), device.name);
        any_usable |= device.usable;
        any_hardware |= device.hardware;
    }
    if (any_hardware || list_window(SRCNN_BACKEND_GPU, "hardware"))
        return;
    if (!any_usable && !list_window(SRCNN_BACKEND_FRAGMENT, "software"))
        say("no OpenGL device was found; the CPU will be used");
}
