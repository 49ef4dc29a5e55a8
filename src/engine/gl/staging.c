#include "engine/gl/staging.h"

#include "base/numbers.h"

/* One thread copies at a tenth of the bus's speed, but waking another must be worth it. */
enum { BYTES_PER_TURN = 1 << 19 };

typedef struct copy {
    srcnn_image from, to;
    int rows_per_turn;
} copy;

int staged_pitch(const srcnn_image *image)
{
    return round_up(image->width, 4);
}

size_t staged_bytes(const srcnn_image *image)
{
    return (size_t)staged_pitch(image) * pixel_bytes(image) * image->height;
}

static GLbitfield access_bit(const staging *self)
{
    return self->way == TO_GPU ? GL_MAP_WRITE_BIT : GL_MAP_READ_BIT;
}

srcnn_sample staged_sample(const gl_context *context, srcnn_sample sample)
{
    return context->is_es && sample == SRCNN_U16 ? SRCNN_F32 : sample;
}

static void reserve_object(staging *self, const gl_context *context)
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

bool staging_reserve(staging *self, const gl_context *context, const srcnn_image *image,
                     srcnn_error *error)
{
    bool only_rgba = context->is_es && self->way == FROM_GPU;
    self->layout = (srcnn_image){.width = image->width,
                                 .height = image->height,
                                 .channels = only_rgba ? 4 : image->channels,
                                 .sample = staged_sample(context, image->sample)};
    self->layout.stride = staged_pitch(image) * pixel_bytes(&self->layout);
    if (!context->is_es) {
        reserve_object(self, context);
        return true;
    }
    self->plain.size = 0;
    self->layout.pixels = self->mapped =
        buffer_extend(&self->plain, staged_bytes(&self->layout), error);
    return self->mapped != NULL;
}

static void copy_first_channels(const srcnn_image *rgba, const srcnn_image *to)
{
    enum { RUN = 256 };
    for (int y = 0; y < to->height; y++) {
        for (int x = 0; x < to->width; x += RUN) {
            float samples[RUN * 4];
            int count = min_int(RUN, to->width - x);
            image_load(rgba, x, y, count, samples);
            for (int i = 0; i < count; i++)
                for (int c = 0; c < to->channels; c++)
                    samples[i * to->channels + c] = samples[i * 4 + c];
            image_store(to, x, y, count, samples);
        }
    }
}

static bool copy_rows(void *context, int index, int worker, srcnn_error *error)
{
    (void)worker, (void)error;
    const copy *job = context;
    int first = index * job->rows_per_turn;
    int count = min_int(job->rows_per_turn, job->from.height - first);
    srcnn_image from = image_rows(&job->from, first, count),
                to = image_rows(&job->to, first, count);
    if (from.channels == to.channels)
        image_copy(&from, &to);
    else
        copy_first_channels(&from, &to);
    return true;
}

bool staging_copy(const staging *self, pool *threads, const srcnn_image *image, srcnn_error *error)
{
    srcnn_image staged = self->layout;
    staged.pixels = self->mapped;
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->name);
    if (!self->mapped)
        staged.pixels = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)staged_bytes(&staged),
                                         access_bit(self));
    if (!staged.pixels)
        return FAIL(error, SRCNN_ERROR_DEVICE, "the driver cannot map a transfer buffer");

    copy job = {.from = self->way == TO_GPU ? *image : staged,
                .to = self->way == TO_GPU ? staged : *image,
                .rows_per_turn = divide_up(BYTES_PER_TURN, (int)staged.stride)};
    pool_run(threads, divide_up(image->height, job.rows_per_turn), copy_rows, &job, error);
    return self->mapped || glUnmapBuffer(GL_COPY_WRITE_BUFFER) ||
           FAIL(error, SRCNN_ERROR_DEVICE, "the driver lost a transfer buffer's contents");
}

void staging_free(staging *self)
{
    buffer_free(&self->plain);
}
