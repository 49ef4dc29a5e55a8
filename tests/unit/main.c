#include "unit.h"

#include <math.h>
#include <stdlib.h>

int random_below(int limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)limit);
}

float random_unit(void)
{
    return (float)random_below(1 << 20) / (1 << 20);
}

srcnn_image random_image(int width, int height, int channels, srcnn_sample sample)
{
    srcnn_image image = {.width = width, .height = height, .channels = channels, .sample = sample};
    image.stride = row_bytes(&image) + sample_bytes(sample) * (size_t)random_below(5);
    image.pixels = allocate((size_t)height, image.stride, NULL);
    for (int i = 0; i < width * height; i++) {
        float pixel[4] = {random_unit(), random_unit(), random_unit(), random_unit()};
        image_store(&image, i % width, i / width, 1, pixel);
    }
    return image;
}

float largest_difference(const srcnn_image *a, const srcnn_image *b)
{
    float largest = 0;
    for (int i = 0; i < a->width * a->height; i++) {
        float one[4], other[4];
        image_load(a, i % a->width, i / a->width, 1, one);
        image_load(b, i % a->width, i / a->width, 1, other);
        for (int c = 0; c < a->channels; c++)
            largest =
                isnan(one[c] - other[c]) ? INFINITY : fmaxf(largest, fabsf(one[c] - other[c]));
    }
    return largest;
}

srcnn_upscaler *try_backend(srcnn_backend backend, int threads, srcnn_error *error)
{
    srcnn_options options = {.size = sizeof options, .backend = backend, .threads = threads};
    return srcnn_open(&options, error);
}

srcnn_upscaler *open_backend(srcnn_backend backend)
{
    srcnn_error error;
    srcnn_upscaler *upscaler = try_backend(backend, 0, &error);
    if (!upscaler && error.status == SRCNN_ERROR_UNAVAILABLE && !getenv("SRCNN_NO_SKIPS"))
        skip();
    if (!upscaler)
        fail_msg("%s", error.message);
    return upscaler;
}

/* An argument is a pattern for the names of the tests to run. */
int main(int count, char **arguments)
{
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return test_base() + test_formats() + test_library() + test_video() > 0;
}
