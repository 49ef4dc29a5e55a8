/* For a build without Vulkan. */
#include "engine/engine.h"

engine *vulkan_engine_open(const engine_host *host, srcnn_error *error)
{
    (void)host;
    error_set(error, SRCNN_ERROR_UNAVAILABLE, "this build has no Vulkan");
    return NULL;
}
