/* Makes the OpenGL driver misbehave, or pose as another, in the ways that GL_FAULTS lists.
 * GL_OBJECT_FAULT=N leaves no memory for the Nth object that is made or given storage.
 * GL_SHADER_FAULT=TEXT refuses every shader that holds the text.
 * GL_GPUS makes a GPU of each of its characters: a digit for its gigabytes, or N for NVIDIA's. */
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include "settings.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void (*function)(void);

static bool has_drawn, lacked_memory;

static bool fault(const char *name)
{
    return is_listed("GL_FAULTS", name);
}

static function driver(const char *name)
{
    function (*find)(const char *) = dlsym(RTLD_NEXT, "glXGetProcAddressARB");
    return find(name);
}

#define REAL(name) ((__typeof__(&(name)))driver(#name))

static bool has_memory(void)
{
    if (!is_due("GL_OBJECT_FAULT"))
        return true;
    lacked_memory = true;
    return false;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define MAKER(type, own_name, name, parameters, arguments)    \
    type own_name parameters                                  \
    {                                                         \
        return has_memory() ? REAL(name) arguments : (type)0; \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define NAMER(own_name, name)                    \
    void own_name(GLsizei count, GLuint *names)  \
    {                                            \
        memset(names, 0, count * sizeof *names); \
        if (has_memory())                        \
            REAL(name)(count, names);            \
    }

// clang-format off
NAMER(glGenTextures, glGenTextures)
static NAMER(make_buffers, glGenBuffers)
static NAMER(make_queries, glGenQueries)
static NAMER(make_framebuffers, glGenFramebuffers)
static NAMER(make_vertex_arrays, glGenVertexArrays)
static MAKER(GLuint, make_program, glCreateProgram, (void), ())
static MAKER(GLuint, make_shader, glCreateShader, (GLenum kind), (kind))
static MAKER(GLsync, make_fence, glFenceSync, (GLenum when, GLbitfield flags), (when, flags))
static MAKER(void *, map_buffer, glMapBufferRange,
             (GLenum target, GLintptr at, GLsizeiptr size, GLbitfield how), (target, at, size, how))
static MAKER(void, store_buffer, glBufferStorage,
             (GLenum target, GLsizeiptr size, const void *data, GLbitfield how), (target, size, data, how))
MAKER(void, glTexImage2D, glTexImage2D,
      (GLenum target, GLint level, GLint inner, GLsizei width, GLsizei height, GLint border,
       GLenum format, GLenum type, const void *pixels),
      (target, level, inner, width, height, border, format, type, pixels))

GLenum glGetError(void)
// clang-format on
{
    if (lacked_memory) {
        lacked_memory = false;
        return GL_OUT_OF_MEMORY;
    }
    if (has_drawn && fault("gl_error"))
        return GL_INVALID_OPERATION;
    return has_drawn && fault("out_of_memory") ? GL_OUT_OF_MEMORY : REAL(glGetError)();
}

/* Make-believe GPUs are the characters of GL_GPUS, and all stand for the first real device. */
static EGLDeviceEXT real_device;
static const char *gpu_in_use;

static EGLBoolean list_gpus(EGLint most, EGLDeviceEXT *devices, EGLint *count)
{
    PFNEGLGETPROCADDRESSPROC find = dlsym(RTLD_NEXT, "eglGetProcAddress");
    EGLint found;
    ((PFNEGLQUERYDEVICESEXTPROC)find("eglQueryDevicesEXT"))(1, &real_device, &found);
    *count = 0;
    for (char *gpu = getenv("GL_GPUS"); gpu && *gpu && *count < most; gpu++)
        devices[(*count)++] = gpu;
    return EGL_TRUE;
}

static const char *describe_gpu(EGLDeviceEXT device, EGLint name)
{
    (void)device, (void)name;
    return "";
}

function eglGetProcAddress(const char *procname)
{
    if (getenv("GL_GPUS") && strcmp(procname, "eglQueryDevicesEXT") == 0)
        return (function)list_gpus;
    if (getenv("GL_GPUS") && strcmp(procname, "eglQueryDeviceStringEXT") == 0)
        return (function)describe_gpu;
    return ((PFNEGLGETPROCADDRESSPROC)dlsym(RTLD_NEXT, "eglGetProcAddress"))(procname);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void *native_display,
                                 const EGLAttrib *attrib_list)
{
    if (getenv("GL_GPUS")) {
        gpu_in_use = native_display;
        native_display = real_device;
    }
    PFNEGLGETPLATFORMDISPLAYPROC get = dlsym(RTLD_NEXT, "eglGetPlatformDisplay");
    return get(platform, native_display, attrib_list);
}

static const GLubyte *extension_at(GLenum name, GLuint index)
{
    if (gpu_in_use && index == 0)
        return (const GLubyte *)"GL_NVX_gpu_memory_info";
    const GLubyte *real = REAL(glGetStringi)(name, index);
    return fault("bare_es") ? (const GLubyte *)"" : real;
}

const GLubyte *glGetString(GLenum name)
{
    static char renderer[32];
    if (name == GL_RENDERER && gpu_in_use) {
        snprintf(renderer, sizeof renderer, "Make-believe GPU %c", *gpu_in_use);
        return (const GLubyte *)renderer;
    }
    if (name == GL_VENDOR && gpu_in_use && *gpu_in_use == 'N')
        return (const GLubyte *)"NVIDIA Corporation";
    if (name == GL_RENDERER && fault("hardware"))
        return (const GLubyte *)"Make-believe GPU";
    if (name == GL_RENDERER && fault("software"))
        return (const GLubyte *)"llvmpipe";
    if (fault("forbidden"))
        abort();
    return REAL(glGetString)(name);
}

void glGetIntegerv(GLenum name, GLint *params)
{
    if (name == GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX && gpu_in_use) {
        *params = (*gpu_in_use - '0') % 10 << 20;
        return;
    }
    REAL(glGetIntegerv)(name, params);
    static const GLint least_of_3_3[][2] = {
        {GL_MAJOR_VERSION, 3},    {GL_MINOR_VERSION, 3},       {GL_MAX_TEXTURE_IMAGE_UNITS, 16},
        {GL_MAX_DRAW_BUFFERS, 4}, {GL_MAX_TEXTURE_SIZE, 1024}, {GL_MAX_UNIFORM_BLOCK_SIZE, 16384},
    };
    for (size_t i = 0; fault("minimal") && i < sizeof least_of_3_3 / sizeof *least_of_3_3; i++)
        if (name == (GLenum)least_of_3_3[i][0])
            *params = least_of_3_3[i][1];
    if (name == GL_MAX_TEXTURE_IMAGE_UNITS && fault("16_units"))
        *params = 16;
    if (name == GL_NUM_EXTENSIONS && fault("minimal"))
        *params = 0;
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
    has_drawn = true;
    if (!fault("dropped_work"))
        REAL(glDrawArrays)(mode, first, count);
}

static void tell_work(long size)
{
    if (fault("telling"))
        fprintf(stderr, "[work %ld]\n", size);
}

void glViewport(GLint x, GLint y, GLsizei width, GLsizei height)
{
    tell_work((long)width * height);
    REAL(glViewport)(x, y, width, height);
}

/* The first work that is timed, which lies between two calls, takes at least 0.4 s. */
void glFinish(void)
{
    static int calls;
    if (fault("slow_start") && ++calls == 2)
        usleep(400000);
    REAL(glFinish)();
}

static void dispatch(GLuint x, GLuint y, GLuint z)
{
    tell_work((long)x * y * z);
    has_drawn = true;
    if (!fault("dropped_work"))
        REAL(glDispatchCompute)(x, y, z);
}

static void set_source(GLuint shader, GLsizei count, const GLchar *const *parts, const GLint *sizes)
{
    const GLchar *nonsense = "this is not GLSL";
    const char *refused = getenv("GL_SHADER_FAULT");
    bool broken = fault("bad_shader");
    for (GLsizei i = 0; refused && i < count; i++)
        broken |= strstr(parts[i], refused) != NULL;
    REAL(glShaderSource)(shader, broken ? 1 : count, broken ? &nonsense : parts, sizes);
}

/* The only data that comes with a new buffer is weights. */
static void fill_buffer(GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    float *wrong = data && fault("wrong_weights") ? malloc((size_t)size) : NULL;
    for (size_t i = 0; wrong && i < (size_t)size / sizeof *wrong; i++)
        wrong[i] = 1.05f * ((const float *)data)[i];
    if (has_memory())
        REAL(glBufferData)(target, size, wrong ? wrong : data, usage);
    if (!data && fault("used_memory"))
        REAL(glClearBufferData)(target, GL_R32F, GL_RED, GL_FLOAT, &(float){NAN});
    free(wrong);
}

static void attach(GLenum target, GLenum place, GLenum kind, GLuint texture, GLint level)
{
    REAL(glFramebufferTexture2D)(target, place, kind, texture, level);
    GLint type = GL_NONE;
    PFNGLGETFRAMEBUFFERATTACHMENTPARAMETERIVPROC ask = REAL(glGetFramebufferAttachmentParameteriv);
    if (texture && fault("bare_es"))
        ask(target, place, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, &type);
    if (type == GL_FLOAT)
        abort();
}

static void select_unit(GLenum unit)
{
    if ((fault("minimal") || fault("16_units")) && unit >= GL_TEXTURE0 + 16)
        abort();
    REAL(glActiveTexture)(unit);
}

static GLenum reset_status(void)
{
    return has_drawn && fault("lost_context") ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

/* GLEW finds everything newer than OpenGL 1.1 through this. */
function glXGetProcAddressARB(const GLubyte *wanted)
{
    static const struct {
        const char *name;
        function own;
    } replaced[] = {
        {"glActiveTexture", (function)select_unit},
        {"glBufferData", (function)fill_buffer},
        {"glBufferStorage", (function)store_buffer},
        {"glCreateProgram", (function)make_program},
        {"glCreateShader", (function)make_shader},
        {"glDispatchCompute", (function)dispatch},
        {"glFenceSync", (function)make_fence},
        {"glFramebufferTexture2D", (function)attach},
        {"glGenBuffers", (function)make_buffers},
        {"glGenFramebuffers", (function)make_framebuffers},
        {"glGenQueries", (function)make_queries},
        {"glGenVertexArrays", (function)make_vertex_arrays},
        {"glGetGraphicsResetStatusARB", (function)reset_status},
        {"glGetStringi", (function)extension_at},
        {"glMapBufferRange", (function)map_buffer},
        {"glShaderSource", (function)set_source},
    };
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++)
        if (strcmp((const char *)wanted, replaced[i].name) == 0)
            return replaced[i].own;
    return driver((const char *)wanted);
}
