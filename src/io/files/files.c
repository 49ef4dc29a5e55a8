#include "io/files/files.h"

#include <string.h>

bool fail_reading(FILE *file, srcnn_error *error)
{
    if (ferror(file))
        return fail_errno(error, "cannot read");
    return FAIL_DATA(error, "the file is cut off");
}

bool read_exactly(FILE *file, void *bytes, size_t size, srcnn_error *error)
{
    return fread(bytes, 1, size, file) == size || fail_reading(file, error);
}

bool read_to_end(FILE *file, size_t limit, buffer *contents, srcnn_error *error)
{
    enum { STEP = 1 << 16 };
    for (size_t got = STEP; got == STEP;) {
        void *room = buffer_extend(contents, STEP, error);
        if (!room)
            return false;
        got = fread(room, 1, STEP, file);
        contents->size -= STEP - got;
        if (contents->size > limit)
            return FAIL(error, SRCNN_ERROR_LIMIT, "it is over the limit of %zu MB",
                        limit / 1000000);
    }
    return !ferror(file) || fail_reading(file, error);
}

bool write_exactly(FILE *file, const void *bytes, size_t size, srcnn_error *error)
{
    return size == 0 || fwrite(bytes, 1, size, file) == size || fail_errno(error, "cannot write");
}

file_status operand_status(const char *path, FILE *standard_stream)
{
    if (strcmp(path, "-") == 0)
        return os_status_of(standard_stream);
    return os_status(path);
}

bool is_seekable(FILE *file)
{
    return os_status_of(file).kind == FILE_REGULAR && ftello(file) == 0;
}

FILE *scratch_open(srcnn_error *error)
{
    FILE *scratch = os_open_scratch();
    if (!scratch)
        fail_errno(error, "cannot create a temporary file");
    return scratch;
}

bool scratch_rewind(FILE *scratch, srcnn_error *error)
{
    return fseeko(scratch, 0, SEEK_SET) == 0 || fail_errno(error, "cannot write a temporary file");
}

bool scratch_copy(FILE *scratch, FILE *to, srcnn_error *error)
{
    char piece[1 << 16];
    if (!scratch_rewind(scratch, error))
        return false;
    for (size_t size = sizeof piece; size == sizeof piece;) {
        size = fread(piece, 1, sizeof piece, scratch);
        if (!write_exactly(to, piece, size, error))
            return false;
    }
    return !ferror(scratch) || fail_errno(error, "cannot read a temporary file");
}
