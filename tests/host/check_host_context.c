/* check_host_context glx|egl: a program with a context of its own must find it as it left it. */
#include "srcnn.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glx.h>
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct current {
    void *egl_context, *egl_surface, *glx_context;
    unsigned long glx_drawable, egl_api;
} current;

static current host;

static current now_current(void)
{
    return (current){.egl_context = eglGetCurrentContext(),
                     .egl_surface = eglGetCurrentSurface(EGL_DRAW),
                     .glx_context = glXGetCurrentContext(),
                     .glx_drawable = glXGetCurrentDrawable(),
                     .egl_api = eglQueryAPI()};
}

static void expect_untouched(bool went_as_planned, const char *call)
{
    current found = now_current();
    GLint viewport[4] = {0};
    glGetIntegerv(GL_VIEWPORT, viewport);
    if (went_as_planned && memcmp(&found, &host, sizeof host) == 0 && viewport[3] == 4 &&
        glGetError() == GL_NO_ERROR)
        return;
    fprintf(stderr, "%s %s\n", call, went_as_planned ? "changed the context" : "went wrong");
    exit(EXIT_FAILURE);
}

static bool refuse(void *user, srcnn_error *error)
{
    (void)user, (void)error;
    return false;
}

static void use_library(srcnn_backend backend, const srcnn_model *model)
{
    static unsigned char from[4] = {0, 90, 160, 255}, to[16];
    srcnn_image source = {.pixels = from, .stride = 2, .width = 2, .height = 2, .channels = 1};
    srcnn_image result = {.pixels = to, .stride = 4, .width = 4, .height = 4, .channels = 1};
    srcnn_options options = {.size = sizeof options,
                             .backend = backend,
                             .gl_provider = &(srcnn_gl_provider){.create = refuse}};
    srcnn_upscaler *upscaler = srcnn_open(&options, NULL);
    expect_untouched(upscaler, "srcnn_open");
    expect_untouched(srcnn_upscale(upscaler, model, &source, &result, NULL), "srcnn_upscale");
    srcnn_close(upscaler);
    expect_untouched(true, "srcnn_close");
}

int main(int count, char **arguments)
{
    if (count != 2 || !glfwInit())
        return EXIT_FAILURE;
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    if (strcmp(arguments[1], "egl") == 0) {
        glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
        glfwWindowHint(GLFW_CLIENT_API, GLFW_OPENGL_ES_API);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 2);
    }
    glfwMakeContextCurrent(glfwCreateWindow(8, 8, "host", NULL, NULL));
    glViewport(1, 2, 3, 4);
    host = now_current();
    expect_untouched(host.egl_context || host.glx_context, "glfwCreateWindow");

    srcnn_device device;
    expect_untouched(srcnn_describe_device(0, &device), "srcnn_describe_device");
    srcnn_model *model = srcnn_model_builtin("srcnn", NULL);
    use_library(SRCNN_BACKEND_AUTO, model);
    use_library(SRCNN_BACKEND_COMPUTE, model);
    use_library(SRCNN_BACKEND_FRAGMENT, model);
    srcnn_model_free(model);
    glfwTerminate();
    return EXIT_SUCCESS;
}
