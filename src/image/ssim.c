#include "base/numbers.h"
#include "image/metrics.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { WINDOW = 11, STRIP_ROWS = 64 };

/* What is averaged under the window: a, b, a a + b b, and a b. */
enum { MEAN_A, MEAN_B, POWER, PRODUCT, MOMENTS };

typedef struct moments {
    double of[MOMENTS];
} moments;

typedef struct gaussian {
    int size;
    double weights[WINDOW];
} gaussian;

typedef struct ssim_job {
    const srcnn_image *a, *b;
    gaussian across, down;
    int columns, rows; /* of the window's places */
    double *strip_sums;
} ssim_job;

static gaussian gaussian_within(int side)
{
    gaussian made = {.size = min_int(WINDOW, side)};
    double total = 0;
    for (int i = 0; i < made.size; i++) {
        double sigmas = (i - (made.size - 1) / 2.0) / 1.5;
        total += made.weights[i] = exp(-sigmas * sigmas / 2);
    }
    for (int i = 0; i < made.size; i++)
        made.weights[i] /= total;
    return made;
}

static double similarity(moments under)
{
    const double c1 = 0.01 * 0.01, c2 = 0.03 * 0.03;
    double a = under.of[MEAN_A], b = under.of[MEAN_B], power = a * a + b * b;
    return (2 * a * b + c1) * (2 * (under.of[PRODUCT] - a * b) + c2) /
           ((power + c1) * (under.of[POWER] - power + c2));
}

/* `loaded` has room for a row of each image. */
static void blur_row(const ssim_job *job, int y, float *loaded, moments *blurred)
{
    size_t channels = (size_t)job->a->channels;
    float *other = loaded + channels * job->a->width;
    image_load(job->a, 0, y, job->a->width, loaded);
    image_load(job->b, 0, y, job->b->width, other);
    for (size_t i = 0; i < channels * job->columns; i++) {
        moments sum = {0};
        for (int x = 0; x < job->across.size; x++) {
            double a = loaded[i + x * channels], b = other[i + x * channels];
            const double terms[MOMENTS] = {a, b, a * a + b * b, a * b};
            for (int m = 0; m < MOMENTS; m++)
                sum.of[m] += job->across.weights[x] * terms[m];
        }
        blurred[i] = sum;
    }
}

/* `ring` holds the blurred rows from `top` on, each at its number modulo the window's height. */
static double sum_row(const ssim_job *job, const moments *ring, size_t length, int top)
{
    const moments *rows[WINDOW];
    for (int y = 0; y < job->down.size; y++)
        rows[y] = ring + (top + y) % job->down.size * length;
    double total = 0;
    for (size_t i = 0; i < length; i++) {
        moments sum = {0};
        for (int y = 0; y < job->down.size; y++)
            for (int m = 0; m < MOMENTS; m++)
                sum.of[m] += job->down.weights[y] * rows[y][i].of[m];
        total += similarity(sum);
    }
    return total;
}

static bool sum_strip(void *context, int index, int worker, srcnn_error *error)
{
    (void)worker;
    const ssim_job *job = context;
    size_t length = (size_t)job->columns * job->a->channels;
    int height = job->down.size, first = index * STRIP_ROWS;
    int end = min_int(first + STRIP_ROWS, job->rows) + height - 1;
    float *loaded = allocate((size_t)2 * job->a->width * job->a->channels, sizeof *loaded, error);
    moments *ring = allocate(length * height, sizeof *ring, error);
    bool sound = loaded && ring;
    for (int y = first; sound && y < end; y++) {
        blur_row(job, y, loaded, ring + y % height * length);
        if (y + 1 - height >= first)
            job->strip_sums[index] += sum_row(job, ring, length, y + 1 - height);
    }
    free(loaded);
    free(ring);
    return sound;
}

bool ssim(const srcnn_image *a, const srcnn_image *b, pool *threads, double *mean,
          srcnn_error *error)
{
    assert(have_same_shape(a, b));
    ssim_job job = {
        .a = a, .b = b, .across = gaussian_within(a->width), .down = gaussian_within(a->height)};
    job.columns = a->width - job.across.size + 1;
    job.rows = a->height - job.down.size + 1;
    int strips = divide_up(job.rows, STRIP_ROWS);
    job.strip_sums = allocate((size_t)strips, sizeof *job.strip_sums, error);
    bool done = job.strip_sums && pool_run(threads, strips, sum_strip, &job, error);
    *mean = 0;
    for (int i = 0; done && i < strips; i++)
        *mean += job.strip_sums[i] / job.columns / job.rows / a->channels;
    free(job.strip_sums);
    return done;
}
