#include "io/files/input.h"

#include "base/numbers.h"
#include "io/codec.h"
#include "io/codecs/video.h"
#include "io/codecs/y4m.h"
#include "io/files/os.h"
#include "io/files/paths.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const size_t LARGEST_PIPED = 4000000000;

static void close_file(FILE **file)
{
    if (*file && *file != stdin)
        fclose(*file);
    *file = NULL;
}

/* For reading on through the descriptor. stdio has read ahead only in a regular file. */
static bool leave_stdio(FILE *file, bool is_regular, srcnn_error *error)
{
    return !is_regular || lseek(fileno(file), ftello(file), SEEK_SET) >= 0 ||
           fail_errno(error, "cannot read");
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
    uint8_t *head = self->head;
    size_t head_size = fread(head, 1, Y4M_MAGIC_SIZE, self->file);
    if (y4m_codec.recognise(head)) {
        self->format = &y4m_codec;
        return leave_stdio(self->file, is_regular, error);
    }
    head_size += fread(head + head_size, 1, HEAD_SIZE - head_size, self->file);
    if (ferror(self->file))
        return fail_reading(self->file, error);
    if (head_size == 0)
        return FAIL_DATA(error, "the file is empty");
    self->format = codec_by_content_or_name(head, path);
    if (!self->format)
        return FAIL_DATA(error, "not a picture in a format that srcnn knows");
    if (!codec_check_readable(self->format, error))
        return false;
    if (seekable)
        return fseeko(self->file, 0, SEEK_SET) == 0 || fail_errno(error, "cannot read");
    self->head_size = head_size;
    if (codec_holds(self->format, VIDEO))
        return leave_stdio(self->file, is_regular, error);
    self->pipe = self->file;
    self->file = NULL;
    return leave_stdio(self->pipe, is_regular, error);
}

/* Takes what has come so far, and does not wait for more than a byte. */
static bool spool_some(input_file *self, bool *ended, srcnn_error *error)
{
    enum { STEP = 1 << 16 };
    void *room = buffer_extend(&self->spooled, STEP, error);
    if (!room)
        return false;
    ssize_t got = read(fileno(self->pipe), room, STEP);
    self->spooled.size -= STEP - (got > 0 ? (size_t)got : 0);
    *ended = got == 0;
    if (got < 0 && errno != EINTR)
        return fail_errno(error, "cannot read");
    return self->spooled.size <= LARGEST_PIPED ||
           FAIL(error, SRCNN_ERROR_LIMIT, "it is over the limit of %zu MB",
                LARGEST_PIPED / 1000000);
}

static bool open_spooled(input_file *self, srcnn_error *error)
{
    self->file = os_open_bytes(self->spooled.data, self->spooled.size);
    return self->file || fail_errno(error, "cannot read");
}

static bool check_start(input_file *self, double max_pixels, bool *passed, srcnn_error *error)
{
    bool allowed = open_spooled(self, error) && check_header(self, max_pixels, passed, error);
    close_file(&self->file);
    return allowed;
}

bool input_gather(input_file *self, double max_pixels, srcnn_error *error)
{
    const size_t usual_header = 1 << 20; /* past this, each look waits for twice as many bytes */
    if (self->file)
        return true;
    if (!buffer_append(&self->spooled, self->head, self->head_size, error))
        return false;
    size_t next_look = 0;
    for (bool passed = false, ended = false; !ended;) {
        if (!passed && self->spooled.size >= next_look) {
            if (!check_start(self, max_pixels, &passed, error))
                return false;
            next_look = self->spooled.size < usual_header ? 0 : size_product(self->spooled.size, 2);
        }
        if (!spool_some(self, &ended, error))
            return false;
    }
    return open_spooled(self, error);
}

static size_t peek(const char *path, uint8_t *head, size_t most)
{
    FILE *file = os_status(path).kind == FILE_REGULAR ? fopen(path, "rb") : NULL;
    if (!file)
        return 0;
    size_t size = fread(head, 1, most, file);
    fclose(file);
    return size;
}

const codec *input_peek_format(const char *path)
{
    uint8_t head[HEAD_SIZE] = {0};
    return peek(path, head, sizeof head) > 0 ? codec_by_content(head) : NULL;
}

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' && !isspace(bytes[i]))
            return false;
    return true;
}

const codec *input_named_format(const char *path)
{
    const codec *named = codec_by_extension(path_extension(path));
    uint8_t head[1024] = {0}; /* fewer bytes of video could pass for text */
    size_t size = container_of(named) ? peek(path, head, sizeof head) : 0;
    if (size == 0)
        return named;
    return container_of(codec_by_content_or_name(head, path)) && !is_text(head, size) ? named
                                                                                      : NULL;
}

void input_close(input_file *self)
{
    close_file(&self->file);
    close_file(&self->pipe);
    buffer_free(&self->spooled);
}
