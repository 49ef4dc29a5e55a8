/* For a build without OpenGL. */
#include "engine/engine.h"

engine *gl_engine_open(const engine_host *host, srcnn_error *error)
{
    (void)host;
    error_set(error, SRCNN_ERROR_UNAVAILABLE, "this build has no OpenGL");
    return NULL;
}

bool gl_identify_device(int index, device_identity *identity, srcnn_error *error)
{
    (void)index, (void)identity;
    return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "this build has no OpenGL");
}

bool srcnn_describe_device(int index, srcnn_device *device)
{
    (void)index, (void)device;
    return false;
}
