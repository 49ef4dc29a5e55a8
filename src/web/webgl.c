#include "web/webgl.h"

#include "base/error.h"

/* In webgl.js. A handle of 0 is no context. */
int webgl_create(void);
bool webgl_enter(int handle);
void webgl_destroy(int handle);

static bool create(void *handle, srcnn_error *error)
{
    *(int *)handle = webgl_create();
    return *(int *)handle || FAIL(error, SRCNN_ERROR_UNAVAILABLE, "there is no WebGL 2 here");
}

static bool enter(void *handle)
{
    return webgl_enter(*(int *)handle);
}

/* Nothing but the library knows which context is current. */
static void leave(void *handle)
{
    (void)handle;
}

static void destroy(void *handle)
{
    webgl_destroy(*(int *)handle);
}

srcnn_gl_provider webgl_provider(int *handle)
{
    return (srcnn_gl_provider){
        .user = handle, .create = create, .enter = enter, .leave = leave, .destroy = destroy};
}
