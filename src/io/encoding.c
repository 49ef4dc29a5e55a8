#include "io/encoding.h"

#include <string.h>

void *encoding_next_row(encoding *job, srcnn_error *error)
{
    if (job->unread.height == 0 && !job->next_band(job->context, &job->unread, error))
        return NULL;
    void *row = job->unread.pixels;
    job->unread = image_rows(&job->unread, 1, job->unread.height - 1);
    return row;
}

bool encoding_gather(encoding *job, srcnn_image *whole, buffer *storage, srcnn_error *error)
{
    *whole = job->shape;
    if (!image_place(whole, storage, error))
        return false;
    for (int y = 0; y < whole->height; y++) {
        const void *row = encoding_next_row(job, error);
        if (!row)
            return false;
        memcpy(pixel_at(whole, 0, y), row, row_bytes(whole));
    }
    return true;
}

bool write_exactly(FILE *file, const void *bytes, size_t size, srcnn_error *error)
{
    return size == 0 || fwrite(bytes, 1, size, file) == size || fail_errno(error, "cannot write");
}
