#include "engine/gpu/staging.h"

#include "base/numbers.h"
#include "base/system.h"

/* One thread copies at a tenth of the bus's speed, but waking another must be worth it. */
enum { BYTES_PER_TASK = 1 << 19 };

typedef struct copy {
    srcnn_image from, to;
    int rows_per_task;
} copy;

int staged_pitch(const srcnn_image *image)
{
    return round_up(image->width, 4);
}

size_t staged_bytes(const srcnn_image *image)
{
    return (size_t)staged_pitch(image) * pixel_bytes(image) * image->height;
}

srcnn_image staged_layout(srcnn_image shape)
{
    shape.pixels = NULL;
    shape.stride = staged_pitch(&shape) * pixel_bytes(&shape);
    return shape;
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
    int first = index * job->rows_per_task;
    int count = min_int(job->rows_per_task, job->from.height - first);
    srcnn_image from = image_rows(&job->from, first, count),
                to = image_rows(&job->to, first, count);
    if (from.channels == to.channels)
        image_copy(&from, &to);
    else
        copy_first_channels(&from, &to);
    return true;
}

void staging_copy(pool *threads, srcnn_image from, srcnn_image to, double *seconds)
{
    double start = clock_seconds();
    copy job = {
        .from = from, .to = to, .rows_per_task = divide_up(BYTES_PER_TASK, (int)row_bytes(&from))};
    pool_run(threads, divide_up(from.height, job.rows_per_task), copy_rows, &job, NULL);
    *seconds += clock_seconds() - start;
}
