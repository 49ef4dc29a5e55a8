#include "engine/gl/pixel_buffer.h"

static GLbitfield access_bit(const pixel_buffer *self)
{
    return self->way == TO_GPU ? GL_MAP_WRITE_BIT : GL_MAP_READ_BIT;
}

srcnn_sample staged_sample(const gl_context *context, srcnn_sample sample)
{
    return context->is_es && sample == SRCNN_U16 ? SRCNN_F32 : sample;
}

static void reserve_object(pixel_buffer *self, const gl_context *context)
{
    if (staged_bytes(&self->layout) <= self->capacity)
        return;
    self->capacity = staged_bytes(&self->layout);
    GLsizeiptr size = (GLsizeiptr)self->capacity;
    glDeleteBuffers(1, &self->name);
    glGenBuffers(1, &self->name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->name);
    if (context->maps_persistently) {
        GLbitfield access = access_bit(self) | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        glBufferStorage(GL_COPY_WRITE_BUFFER, size, NULL, access | GL_CLIENT_STORAGE_BIT);
        self->mapped = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, access);
    } else {
        GLenum usage = self->way == TO_GPU ? GL_STREAM_DRAW : GL_STREAM_READ;
        glBufferData(GL_COPY_WRITE_BUFFER, size, NULL, usage);
    }
}

bool pixel_buffer_reserve(pixel_buffer *self, const gl_context *context, const srcnn_image *image,
                          srcnn_error *error)
{
    bool only_rgba = context->is_es && self->way == FROM_GPU;
    self->layout = staged_layout((srcnn_image){.width = image->width,
                                               .height = image->height,
                                               .channels = only_rgba ? 4 : image->channels,
                                               .sample = staged_sample(context, image->sample)});
    if (!context->is_es) {
        reserve_object(self, context);
        return true;
    }
    self->plain.size = 0;
    self->layout.pixels = self->mapped =
        buffer_extend(&self->plain, staged_bytes(&self->layout), error);
    return self->mapped != NULL;
}

bool pixel_buffer_copy(const pixel_buffer *self, pool *threads, const srcnn_image *image,
                       double *seconds, srcnn_error *error)
{
    srcnn_image staged = self->layout;
    staged.pixels = self->mapped;
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->name);
    if (!self->mapped)
        staged.pixels = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)staged_bytes(&staged),
                                         access_bit(self));
    if (!staged.pixels)
        return FAIL(error, SRCNN_ERROR_DEVICE, "the driver cannot map a transfer buffer");

    if (self->way == TO_GPU)
        staging_copy(threads, *image, staged, seconds);
    else
        staging_copy(threads, staged, *image, seconds);
    return self->mapped || glUnmapBuffer(GL_COPY_WRITE_BUFFER) ||
           FAIL(error, SRCNN_ERROR_DEVICE, "the driver lost a transfer buffer's contents");
}

void pixel_buffer_free(pixel_buffer *self)
{
    buffer_free(&self->plain);
}
