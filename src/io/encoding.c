#include "io/encoding.h"

#include "base/numbers.h"

bool encoding_fetch(encoding *job, srcnn_error *error)
{
    return job->unread.height > 0 || job->next_band(job->context, &job->unread, error);
}

bool encoding_next_rows(encoding *job, int most, srcnn_image *rows, srcnn_error *error)
{
    if (!encoding_fetch(job, error))
        return false;
    *rows = image_rows(&job->unread, 0, min_int(most, job->unread.height));
    job->unread = image_rows(&job->unread, rows->height, job->unread.height - rows->height);
    return true;
}

void *encoding_next_row(encoding *job, srcnn_error *error)
{
    srcnn_image row;
    return encoding_next_rows(job, 1, &row, error) ? row.pixels : NULL;
}

size_t encoding_whole_bytes(const srcnn_image *shape, int quality)
{
    (void)quality;
    return image_bytes(shape);
}

bool encoding_gather(encoding *job, srcnn_image *rows, buffer *storage, srcnn_error *error)
{
    if (!image_place(rows, storage, error))
        return false;
    srcnn_image from = {0};
    for (int y = 0; y < rows->height; y += from.height) {
        if (!encoding_next_rows(job, rows->height - y, &from, error))
            return false;
        srcnn_image to = image_rows(rows, y, from.height);
        image_copy(&from, &to);
    }
    return true;
}
