#include "engine/gl/egl.h"

#include "base/numbers.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

static int list_devices(EGLDeviceEXT devices[MAX_DEVICES])
{
    PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLint count = 0;
    return query && query(MAX_DEVICES, devices, &count) ? count : 0;
}

static EGLDeviceEXT find_device(int index)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    return index >= 0 && index < list_devices(devices) ? devices[index] : EGL_NO_DEVICE_EXT;
}

int egl_device_count(void)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    return list_devices(devices);
}

bool egl_device_is_software(int device)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(find_device(device), EGL_EXTENSIONS) : NULL;
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static EGLContext create_core_context(EGLDisplay display, int version, bool report_resets)
{
    /* clang-format off */
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, version / 10,
        EGL_CONTEXT_MINOR_VERSION, version % 10,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        report_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE,
        EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE,
    };
    /* clang-format on */
    return eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
}

static void create_desktop_context(egl_state *self)
{
    /* Some drivers give exactly the version asked for, so ask for the best first. */
    static const int versions[] = {43, 33};
    for (int attempt = 0; attempt < 2 * COUNT_OF(versions) && !self->context; attempt++)
        self->context = create_core_context(self->display, versions[attempt / 2], attempt % 2 == 0);
}

static void create_es_context(egl_state *self)
{
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    self->context = eglCreateContext(self->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
}

static bool choose_api(egl_state *self, EGLenum api)
{
    self->api = api;
    return eglBindAPI(api);
}

static bool create(void *user, srcnn_error *error)
{
    egl_state *self = user;
    EGLDeviceEXT device = find_device(self->device);
    self->display = device ? eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL) : NULL;
    if (!self->display || !eglInitialize(self->display, NULL, NULL))
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "device %d does not start (EGL error 0x%04X)",
                    self->device, (unsigned)eglGetError());
    if (choose_api(self, EGL_OPENGL_API))
        create_desktop_context(self);
    if (!self->context && choose_api(self, EGL_OPENGL_ES_API))
        create_es_context(self);
    return self->context ||
           FAIL(error, SRCNN_ERROR_UNAVAILABLE,
                "device %d offers neither OpenGL 3.3 nor OpenGL ES 3.0", self->device);
}

static bool enter(void *user)
{
    const egl_state *self = user;
    return eglBindAPI(self->api) &&
           eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context);
}

static void leave(void *user)
{
    const egl_state *self = user;
    eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

/* The display stays: the whole process shares it, and eglTerminate would end others' contexts. */
static void destroy(void *user)
{
    const egl_state *self = user;
    eglDestroyContext(self->display, self->context);
}

srcnn_gl_provider egl_provider(egl_state *state, int device)
{
    *state = (egl_state){.device = device};
    return (srcnn_gl_provider){
        .user = state, .create = create, .enter = enter, .leave = leave, .destroy = destroy};
}
