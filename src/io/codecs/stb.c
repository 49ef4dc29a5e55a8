#include "io/codecs/stb.h"

#include <stb_image.h>
#include <stb_image_write.h>

/* stb carries on with zeros past the end of a file, so we watch for that. */
typedef struct watched_file {
    FILE *file;
    const char *read_ahead; /* stb's own buffer, which it fills without needing all of it */
    bool overran;
} watched_file;

static int read_some(void *context, char *bytes, int size)
{
    watched_file *self = context;
    if (!self->read_ahead)
        self->read_ahead = bytes;
    int got = (int)fread(bytes, 1, (size_t)size, self->file);
    self->overran |= got < (bytes == self->read_ahead ? 1 : size);
    return got;
}

static void skip(void *context, int size)
{
    watched_file *self = context;
    self->overran |= fseeko(self->file, size, SEEK_CUR) != 0;
}

static int at_end(void *context)
{
    const watched_file *self = context;
    return feof(self->file) || ferror(self->file) || self->overran;
}

bool stb_read(decoding *job, int64_t width, int64_t height, int channels, srcnn_error *error)
{
    job->scratch_bytes = (size_t)2 * width * height * channels; /* it keeps each stage whole */
    if (!decoding_declare(job, width, height, channels, SRCNN_U8, error))
        return false;
    picture *result = job->result;
    watched_file watched = {.file = job->file};
    int found_width = 0, found_height = 0;
    stbi_io_callbacks calls = {.read = read_some, .skip = skip, .eof = at_end};
    rewind(job->file);
    result->image.pixels = result->storage.data = stbi_load_from_callbacks(
        &calls, &watched, &found_width, &found_height, &(int){0}, channels);
    if (watched.overran)
        return fail_reading(job->file, error);
    if (!result->image.pixels)
        return FAIL_DATA(error, "cannot decode this %s: %s", result->format->name,
                         stbi_failure_reason());
    return (found_width == width && found_height == height) ||
           FAIL_DATA(error, "the %s gives two different sizes", result->format->name);
}

/* stb's writers ignore failures. */
typedef struct checked_file {
    FILE *file;
    bool sound;
    srcnn_error *error;
} checked_file;

static void write_some(void *context, void *bytes, int size)
{
    checked_file *self = context;
    self->sound = self->sound && write_exactly(self->file, bytes, (size_t)size, self->error);
}

static bool write_whole(checked_file *to, const srcnn_image *image, stb_format format, int quality)
{
    int width = image->width, height = image->height, channels = image->channels;
    if (format == STB_JPEG)
        return stbi_write_jpg_to_func(write_some, to, width, height, channels, image->pixels,
                                      quality);
    if (format == STB_PNG)
        return stbi_write_png_to_func(write_some, to, width, height, channels, image->pixels, 0);
    return stbi_write_tga_to_func(write_some, to, width, height, channels, image->pixels);
}

bool stb_write(encoding *job, stb_format format, srcnn_error *error)
{
    srcnn_image whole = job->shape;
    buffer storage = {0};
    checked_file to = {.file = job->file, .sound = true, .error = error};
    bool written = encoding_gather(job, &whole, &storage, error) &&
                   (write_whole(&to, &whole, format, job->quality) || FAIL_MEMORY(error));
    buffer_free(&storage);
    return written && to.sound;
}
