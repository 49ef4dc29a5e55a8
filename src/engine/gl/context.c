#include "engine/gl/context.h"

#include "base/numbers.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __EMSCRIPTEN__

/* To GL_RENDERER, a browser answers with a name of its own. */
enum { RENDERER = 0x9246 /* UNMASKED_RENDERER_WEBGL */ };

static bool load_functions(srcnn_error *error)
{
    (void)error;
    return true;
}

#else

enum { RENDERER = GL_RENDERER };

/* GLEW's function pointers are global, so they are loaded once, and never under another's feet. */
static bool load_functions(srcnn_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&lock);
    GLenum code = GLEW_OK;
    if (!loaded) {
        glewExperimental = GL_TRUE;
        code = glewInit();
        /* Under EGL, GLEW loads the functions and only then misses GLX. */
        loaded = code == GLEW_OK || code == GLEW_ERROR_NO_GLX_DISPLAY;
    }
    bool done = loaded;
    pthread_mutex_unlock(&lock);
    return done || FAIL(error, SRCNN_ERROR_UNAVAILABLE, "GLEW cannot load OpenGL: %s",
                        (const char *)glewGetErrorString(code));
}

#endif

static GLint integer(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static const char *text(GLenum name)
{
    const GLubyte *value = glGetString(name);
    return value ? (const char *)value : "unknown";
}

static bool has_extension(const char *name)
{
    for (GLint i = integer(GL_NUM_EXTENSIONS); i-- > 0;) {
        const GLubyte *offered = glGetStringi(GL_EXTENSIONS, (GLuint)i);
        if (offered && strcmp((const char *)offered, name) == 0)
            return true;
    }
    return false;
}

static bool is_software(const char *renderer)
{
    static const char *const marks[] = {"llvmpipe", "softpipe",    "SWR",         "SwiftShader",
                                        "Software", "GDI Generic", "Basic Render"};
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (strstr(renderer, marks[i]))
            return true;
    return false;
}

static bool describe(gl_context *self, srcnn_error *error)
{
    self->is_es = strstr(text(GL_VERSION), "OpenGL ES") != NULL;
    snprintf(self->name, sizeof self->name, "%s, %s%s", text(RENDERER),
             self->is_es ? "" : "OpenGL ", text(GL_VERSION));
    self->version = 10 * integer(GL_MAJOR_VERSION) + integer(GL_MINOR_VERSION);
    if (self->version < (self->is_es ? 30 : 33))
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "%s is older than OpenGL 3.3 and OpenGL ES 3.0",
                    self->name);
    if (self->is_es)
        self->version = 30;
    self->renders_floats = !self->is_es || has_extension("GL_EXT_color_buffer_float");
    self->hardware = !is_software(text(RENDERER));
    self->is_nvidia = strstr(text(GL_VENDOR), "NVIDIA");
    self->many_registers = self->is_nvidia || !self->hardware;
    if (has_extension("GL_NVX_gpu_memory_info"))
        self->dedicated_kilobytes = integer(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX);
    self->reports_resets = has_extension("GL_ARB_robustness");
    self->maps_persistently = has_extension("GL_ARB_buffer_storage");
    self->saves_binaries = (self->is_es || has_extension("GL_ARB_get_program_binary")) &&
                           integer(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;
    self->tells_uuid = has_extension("GL_EXT_memory_object");
    self->texture_size = integer(GL_MAX_TEXTURE_SIZE);
    self->texture_units = integer(GL_MAX_TEXTURE_IMAGE_UNITS);
    self->draw_buffers = min_int(integer(GL_MAX_DRAW_BUFFERS), integer(GL_MAX_COLOR_ATTACHMENTS));
    self->uniform_block_size = integer(GL_MAX_UNIFORM_BLOCK_SIZE);
    self->uniform_alignment = integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT);
    if (self->version >= 43)
        glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &self->storage_block_size);
    (void)glGetError(); /* GLEW asks a core context for the old extension string */
    return true;
}

static void take_thread(gl_context *self)
{
    if (!self->has_thread)
        self->host = host_context_set_aside();
    self->has_thread = true;
}

static void return_thread(gl_context *self)
{
    host_context_restore(&self->host);
    self->has_thread = false;
}

bool gl_context_open(gl_context *self, const srcnn_gl_provider *provider, srcnn_error *error)
{
    /* A child of fork() inherits a driver that has started, but not its threads, and would hang. */
    static _Atomic pid_t driver_process;
    if (driver_process != 0 && driver_process != getpid())
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "OpenGL was in use before fork()");

    *self = (gl_context){.provider = *provider};
    srcnn_error cause = {.message = "no OpenGL context could be made"};
    take_thread(self);
    if (provider->create(provider->user, &cause)) {
        driver_process = getpid();
        if (gl_context_enter(self, &cause) && load_functions(&cause) && describe(self, &cause))
            return true;
        gl_context_close(self);
    } else {
        return_thread(self);
    }
    return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "%s", cause.message);
}

void gl_context_close(gl_context *self)
{
    take_thread(self);
    self->provider.leave(self->provider.user);
    self->provider.destroy(self->provider.user);
    return_thread(self);
}

bool gl_context_enter(gl_context *self, srcnn_error *error)
{
    take_thread(self);
    return self->provider.enter(self->provider.user) ||
           FAIL(error, SRCNN_ERROR_DEVICE, "the OpenGL context cannot be made current");
}

void gl_context_leave(gl_context *self)
{
    self->provider.leave(self->provider.user);
    return_thread(self);
}

bool gl_check(const gl_context *self, const char *doing, srcnn_error *error)
{
    GLenum code = glGetError();
    if (code == GL_CONTEXT_LOST ||
        (self->reports_resets && glGetGraphicsResetStatusARB() != GL_NO_ERROR))
        return FAIL(error, SRCNN_ERROR_DEVICE, "the OpenGL context was lost while %s", doing);
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, SRCNN_ERROR_DEVICE, "the GPU ran out of memory while %s", doing);
    return code == GL_NO_ERROR ||
           FAIL(error, SRCNN_ERROR_DEVICE, "OpenGL error 0x%04X while %s", code, doing);
}
