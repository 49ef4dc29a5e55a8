/* For WebGL, which counts as OpenGL ES 3.0. The engine calls none of these on such a context. */
#include "engine/gl/technique.h"

#include <stdlib.h>

technique *compute_create(const gl_context *context, shader_cache *shaders, srcnn_error *error)
{
    (void)context, (void)shaders, (void)error;
    abort();
}

void glQueryCounter(GLuint id, GLenum target)
{
    (void)id, (void)target;
    abort();
}

// NOLINTNEXTLINE(readability-non-const-parameter): as OpenGL declares it
void glGetQueryObjectui64v(GLuint id, GLenum pname, GLuint64 *params)
{
    (void)id, (void)pname, (void)params;
    abort();
}

void glBufferStorage(GLenum target, GLsizeiptr size, const void *data, GLbitfield flags)
{
    (void)target, (void)size, (void)data, (void)flags;
    abort();
}

void *glMapBufferRange(GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access)
{
    (void)target, (void)offset, (void)length, (void)access;
    abort();
}

GLboolean glUnmapBuffer(GLenum target)
{
    (void)target;
    abort();
}

GLenum glGetGraphicsResetStatusARB(void)
{
    abort();
}

// NOLINTNEXTLINE(readability-non-const-parameter): as OpenGL declares it
void glGetUnsignedBytei_vEXT(GLenum target, GLuint index, GLubyte *data)
{
    (void)target, (void)index, (void)data;
    abort();
}
