#include "cli/window.h"

#include "base/error.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stdlib.h>

#ifdef _WIN32
/* A laptop's driver gives its fast GPU to a program that exports these. */
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
__declspec(dllexport) int AmdPowerXpressRequestHighPerformance = 1;
#endif

static GLFWwindow *window;

static bool create_window(int api, int major, int minor)
{
    bool is_desktop = api == GLFW_OPENGL_API;
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CLIENT_API, api);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, minor);
    glfwWindowHint(GLFW_OPENGL_PROFILE,
                   is_desktop ? GLFW_OPENGL_CORE_PROFILE : GLFW_OPENGL_ANY_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, is_desktop);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS,
                   is_desktop ? GLFW_LOSE_CONTEXT_ON_RESET : GLFW_NO_ROBUSTNESS);
    window = glfwCreateWindow(1, 1, "srcnn", NULL, NULL);
    return window != NULL;
}

static bool create(void *user, srcnn_error *error)
{
    (void)user;
    glfwInitHint(GLFW_COCOA_MENUBAR, GLFW_FALSE);
    glfwInitHint(GLFW_COCOA_CHDIR_RESOURCES, GLFW_FALSE);
    if (glfwInit() &&
        (create_window(GLFW_OPENGL_API, 4, 3) || create_window(GLFW_OPENGL_API, 3, 3) ||
         create_window(GLFW_OPENGL_ES_API, 3, 0)))
        return true;
    const char *cause = NULL;
    glfwGetError(&cause);
    error_set(error, SRCNN_ERROR_UNAVAILABLE, "GLFW: %s", cause ? cause : "no window");
    glfwTerminate();
    return false;
}

static bool enter(void *user)
{
    (void)user;
    glfwMakeContextCurrent(window);
    return glfwGetCurrentContext() == window;
}

static void leave(void *user)
{
    (void)user;
    glfwMakeContextCurrent(NULL);
}

static void destroy(void *user)
{
    (void)user;
    glfwTerminate();
}

static bool has_display(void)
{
#ifdef __linux__
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
#else
    return true;
#endif
}

const srcnn_gl_provider *hidden_window(void)
{
    static const srcnn_gl_provider provider = {
        .create = create, .enter = enter, .leave = leave, .destroy = destroy};
    return has_display() ? &provider : NULL;
}
