#include "io/encoding.h"

#include "base/numbers.h"
#include "io/codec.h"

bool encoding_open(encoding *job, const codec *format, srcnn_error *error)
{
    job->format = format;
    return !format->open_writing || format->open_writing(job, error);
}

bool encoding_next(encoding *job, srcnn_error *error)
{
    if (!job->format->write(job, error))
        return false;
    job->frames_written++;
    return true;
}

bool encoding_finish(encoding *job, srcnn_error *error)
{
    return !job->format->finish_writing || job->format->finish_writing(job, error);
}

void encoding_close(encoding *job)
{
    if (job->format && job->format->close_writing)
        job->format->close_writing(job);
}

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
