/* Makes the OpenGL driver misbehave, or pose as another, in the ways that GL_FAULTS lists.
 * GL_OBJECT_FAULT=N leaves no memory for the Nth object that is made or given storage. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void (*function)(void);

static bool has_drawn, lacked_memory;

static bool fault(const char *name)
{
    const char *list = getenv("GL_FAULTS");
    return list && strstr(list, name);
}

static function driver(const char *name)
{
    function (*find)(const char *) = dlsym(RTLD_NEXT, "glXGetProcAddressARB");
    return find(name);
}

#define REAL(name) ((__typeof__(&(name)))driver(#name))

static bool has_memory(void)
{
    static long made;
    const char *due = getenv("GL_OBJECT_FAULT");
    if (!due || ++made != strtol(due, NULL, 10))
        return true;
    fputs("[fault]\n", stderr);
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

const GLubyte *glGetString(GLenum name)
{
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
    bool broken = fault("bad_shader");
    REAL(glShaderSource)(shader, broken ? 1 : count, broken ? &nonsense : parts, sizes);
}

/* The only data that comes with a new buffer is weights. */
static void fill_buffer(GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    float *wrong = data && fault("wrong_weights") ? malloc((size_t)size) : NULL;
    for (size_t i = 0; wrong && i < (size_t)size / sizeof *wrong; i++)
        wrong[i] = 1.01f * ((const float *)data)[i];
    if (has_memory())
        REAL(glBufferData)(target, size, wrong ? wrong : data, usage);
    free(wrong);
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
        {"glGenBuffers", (function)make_buffers},
        {"glGenFramebuffers", (function)make_framebuffers},
        {"glGenQueries", (function)make_queries},
        {"glGenVertexArrays", (function)make_vertex_arrays},
        {"glGetGraphicsResetStatusARB", (function)reset_status},
        {"glMapBufferRange", (function)map_buffer},
        {"glShaderSource", (function)set_source},
    };
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++)
        if (strcmp((const char *)wanted, replaced[i].name) == 0)
            return replaced[i].own;
    return driver((const char *)wanted);
}
