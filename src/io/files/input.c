#include "io/files/input.h"

#include "io/codec.h"
#include "io/codecs/y4m.h"
#include "io/files/os.h"

#include <string.h>
#include <unistd.h>

static const size_t LARGEST_PIPED = 4000000000;

static void close_file(input_file *self)
{
    if (self->file && self->file != stdin)
        fclose(self->file);
    self->file = NULL;
}

static bool spool(input_file *self, const uint8_t *head, size_t head_size, srcnn_error *error)
{
    if (!buffer_append(&self->spooled, head, head_size, error) ||
        !read_to_end(self->file, LARGEST_PIPED, &self->spooled, error))
        return false;
    close_file(self);
    self->file = os_open_bytes(self->spooled.data, self->spooled.size);
    return self->file || fail_errno(error, "cannot read");
}

bool input_open(input_file *self, const char *path, srcnn_error *error)
{
    *self = (input_file){.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb")};
    if (!self->file)
        return fail_errno(error, "cannot open");
    if (os_is_terminal(self->file))
        return FAIL_DATA(error, "it is a terminal; pipe a picture in, or name a file");

    /* A video in a pipe is never whole, so nothing past its magic may be read ahead. */
    bool is_regular = os_status_of(self->file).kind == FILE_REGULAR;
    if (!is_regular)
        setvbuf(self->file, NULL, _IONBF, 0);
    bool seekable = is_seekable(self->file);
    uint8_t head[HEAD_SIZE] = {0};
    size_t head_size = fread(head, 1, Y4M_MAGIC_SIZE, self->file);
    if (y4m_codec.recognise(head)) {
        self->format = &y4m_codec;
        return !is_regular || lseek(fileno(self->file), ftello(self->file), SEEK_SET) >= 0 ||
               fail_errno(error, "cannot read");
    }
    head_size += fread(head + head_size, 1, sizeof head - head_size, self->file);
    if (ferror(self->file))
        return fail_reading(self->file, error);
    if (head_size == 0)
        return FAIL_DATA(error, "the file is empty");
    self->format = codec_by_content(head);
    if (!self->format)
        return FAIL_DATA(error, "not a picture in a format that srcnn knows");
    if (!codec_check_readable(self->format, error))
        return false;
    if (!seekable)
        return spool(self, head, head_size, error);
    return fseeko(self->file, 0, SEEK_SET) == 0 || fail_errno(error, "cannot read");
}

const codec *input_peek_format(const char *path)
{
    FILE *file = os_status(path).kind == FILE_REGULAR ? fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    uint8_t head[HEAD_SIZE] = {0};
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return size > 0 ? codec_by_content(head) : NULL;
}

void input_close(input_file *self)
{
    close_file(self);
    buffer_free(&self->spooled);
}
