#include "cli/hardware.h"

#include "base/system.h"
#include "cli/cache_folder.h"
#include "cli/console.h"
#include "cli/window.h"

#include <stdlib.h>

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
                             .cache_folder = cache};
    srcnn_upscaler *upscaler = srcnn_open(&options, error);
    free(cache);
    if (!upscaler) {
        if (error->status == SRCNN_ERROR_UNAVAILABLE && !avoids_opengl(given))
            error_set(error, error->status, "%s; see --list-devices, or use --cpu", error->message);
        return NULL;
    }
    const srcnn_info *info = srcnn_get_info(upscaler);
    if (info->fallback_reason && !given->quiet)
        say("using the CPU: %s", info->fallback_reason);
    if (given->verbose)
        say("backend %s: %s", srcnn_backend_name(info->backend), info->device);
    return upscaler;
}

double working_seconds(const srcnn_upscaler *upscaler)
{
    return clock_seconds() - srcnn_get_info(upscaler)->timings.compile;
}

void list_devices(void)
{
    int count = 0;
    for (srcnn_device device; srcnn_describe_device(count, &device); count++)
        printf("%d  %-8s  %s\n", count,
               !device.usable    ? "unusable"
               : device.hardware ? "hardware"
                                 : "software",
               device.name);
    if (count == 0)
        say("no OpenGL device was found; the CPU will be used");
}
