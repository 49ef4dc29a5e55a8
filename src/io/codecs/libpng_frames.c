/* Reads a PNG, animated or not. libpng knows nothing of animation, so it is given each frame as a
 * file of its own. */
#include "base/bytes.h"
#include "io/codecs/png_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    png_shape shape;
    animation frames;
    buffer frame_file;
} reader;

bool libpng_open_reading(decoding *job, srcnn_error *error)
{
    reader *self = job->state = allocate(1, sizeof *self, error);
    return self && png_read_chunks(job, &self->shape, &self->frames, error) &&
           decoding_announce(job, &self->frames.found, error);
}

/* Copies a frame's chunk of pixels, or passes over any other. Checksums have been checked. */
static bool copy_chunk(FILE *file, const uint8_t head[PNG_CHUNK_HEAD], buffer *to,
                       srcnn_error *error)
{
    size_t size = load_be(head, 4);
    bool is_numbered = memcmp(head + 4, "fdAT", 4) == 0 && size >= PNG_SEQUENCE_SIZE;
    if (!is_numbered && memcmp(head + 4, "IDAT", 4) != 0)
        return fseeko(file, (off_t)size + 4, SEEK_CUR) == 0 || fail_errno(error, "cannot read");
    size -= is_numbered ? PNG_SEQUENCE_SIZE : 0;
    uint8_t *chunk = buffer_extend(to, PNG_CHUNK_FRAME + size, error);
    if (!chunk || (is_numbered && !read_exactly(file, chunk, PNG_SEQUENCE_SIZE, error)))
        return false;
    store_uint(chunk, 4, BIG_END, size);
    memcpy(chunk + 4, (uint8_t[]){'I', 'D', 'A', 'T'}, 4);
    return read_exactly(file, chunk + PNG_CHUNK_HEAD, size + 4, error);
}

static bool read_patch(decoding *job, const patch *which, const srcnn_image *pixels,
                       srcnn_error *error)
{
    static const uint8_t ending[PNG_CHUNK_FRAME] = {0, 0, 0, 0, 'I', 'E', 'N', 'D'};
    reader *self = job->state;
    buffer *made = &self->frame_file;
    made->size = 0;
    if (!buffer_append(made, self->shape.preamble, self->shape.preamble_size, error))
        return false;
    uint8_t *header = made->data + PNG_MAGIC_SIZE + PNG_CHUNK_HEAD;
    store_uint(header, 4, BIG_END, (uint64_t)pixels->width);
    store_uint(header + 4, 4, BIG_END, (uint64_t)pixels->height);
    if (fseeko(job->file, which->at, SEEK_SET) != 0)
        return fail_errno(error, "cannot read");
    for (uint8_t head[PNG_CHUNK_HEAD]; read_exactly(job->file, head, sizeof head, error);) {
        if (memcmp(head + 4, "fcTL", 4) == 0 || memcmp(head + 4, "IEND", 4) == 0)
            return buffer_append(made, ending, sizeof ending, error) &&
                   libpng_decode(made->data, made->size, job->file, pixels, error);
        if (!copy_chunk(job->file, head, made, error))
            break;
    }
    return false;
}

bool libpng_read(decoding *job, srcnn_error *error)
{
    reader *self = job->state;
    const png_shape *shape = &self->shape;
    if (job->frames.kind == ANIMATION)
        return animation_read(&self->frames, job, read_patch, error);
    return decoding_allocate(job, shape->width, shape->height, shape->channels,
                             shape->depth == 16 ? SRCNN_U16 : SRCNN_U8, error) &&
           (fseeko(job->file, shape->pixels_at, SEEK_SET) == 0 ||
            fail_errno(error, "cannot read")) &&
           libpng_decode(shape->preamble, shape->preamble_size, job->file, &job->result->image,
                         error);
}

void libpng_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    animation_free(&self->frames);
    buffer_free(&self->frame_file);
    free(self);
}
