/* Makes the OpenGL driver misbehave, or pose as another, in the ways that GL_FAULTS lists. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef void (*function)(void);

static bool has_drawn;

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

GLenum glGetError(void)
{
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
    if (name == GL_NUM_EXTENSIONS && fault("minimal"))
        *params = 0;
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
    has_drawn = true;
    if (!fault("dropped_work"))
        REAL(glDrawArrays)(mode, first, count);
}

static void dispatch(GLuint x, GLuint y, GLuint z)
{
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
    REAL(glBufferData)(target, size, wrong ? wrong : data, usage);
    free(wrong);
}

static void select_unit(GLenum unit)
{
    if (fault("minimal") && unit >= GL_TEXTURE0 + 16)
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
    const char *name = (const char *)wanted;
    return strcmp(name, "glDispatchCompute") == 0             ? (function)dispatch
           : strcmp(name, "glShaderSource") == 0              ? (function)set_source
           : strcmp(name, "glBufferData") == 0                ? (function)fill_buffer
           : strcmp(name, "glActiveTexture") == 0             ? (function)select_unit
           : strcmp(name, "glGetGraphicsResetStatusARB") == 0 ? (function)reset_status
                                                              : driver(name);
}
