#include "engine/backends.h"

#include "base/numbers.h"

#include <assert.h>

/* OpenGL's numbers for the devices hold for Vulkan too. */
static engine *open_vulkan(const engine_host *host, srcnn_error *error)
{
    engine_host with_device = *host;
    device_identity named;
    if (host->options->use_device) {
        if (!gl_identify_device(host->options->device, &named, error))
            return NULL;
        with_device.device = &named;
    }
    return vulkan_engine_open(&with_device, error);
}

/* clang-format off */
static const backend_row rows[] = {
    [SRCNN_BACKEND_AUTO]      = {"auto",      gl_engine_open, .on_gpu = true},
    [SRCNN_BACKEND_GPU]       = {"gpu",       gl_engine_open, .on_gpu = true},
    [SRCNN_BACKEND_COMPUTE]   = {"compute",   gl_engine_open, .on_gpu = true,
                                 .successor = SRCNN_BACKEND_FRAGMENT},
    [SRCNN_BACKEND_FRAGMENT]  = {"fragment",  gl_engine_open, .on_gpu = true,
                                 .successor = SRCNN_BACKEND_CPU},
    [SRCNN_BACKEND_CPU]       = {"cpu",       cpu_engine_open},
    [SRCNN_BACKEND_REFERENCE] = {"reference", reference_engine_open},
    [SRCNN_BACKEND_VULKAN]    = {"vulkan",    open_vulkan,    .on_gpu = true,
                                 .successor = SRCNN_BACKEND_COMPUTE},
};
/* clang-format on */

const backend_row *backend_row_of(srcnn_backend backend)
{
    assert((unsigned)backend < COUNT_OF(rows));
    return &rows[backend];
}

const char *srcnn_backend_name(srcnn_backend backend)
{
    return (unsigned)backend < COUNT_OF(rows) ? rows[backend].name : NULL;
}
