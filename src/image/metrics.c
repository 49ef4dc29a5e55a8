#include "image/metrics.h"

#include "base/numbers.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { RUN = 256, STEPS_PER_LEVEL = UINT16_MAX / UINT8_MAX };

/* The differences of up to RUN pixels from (x, y) on. Returns how many pixels that is. */
static int subtract_run(const srcnn_image *a, const srcnn_image *b, int x, int y,
                        int steps[RUN * 4])
{
    float ours[RUN * 4], theirs[RUN * 4];
    int count = min_int(RUN, a->width - x);
    image_load(a, x, y, count, ours);
    image_load(b, x, y, count, theirs);
    for (int i = 0; i < count * a->channels; i++)
        steps[i] = (int)(fabsf(ours[i] - theirs[i]) * UINT16_MAX + 0.5f);
    return count;
}

void difference_add(difference *self, const srcnn_image *a, const srcnn_image *b)
{
    assert(have_same_shape(a, b));
    int steps[RUN * 4];
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x += RUN) {
            int samples = subtract_run(a, b, x, y, steps) * a->channels;
            for (int i = 0; i < samples; i++) {
                self->differing += steps[i] != 0;
                self->squares += (double)steps[i] * steps[i];
                self->largest = max_int(self->largest, steps[i]);
            }
            self->samples += samples;
        }
    }
}

double difference_largest(const difference *self)
{
    return (double)self->largest / STEPS_PER_LEVEL;
}

double difference_psnr(const difference *self)
{
    double mean_square = self->squares / (double)self->samples;
    return mean_square > 0 ? 10 * log10((double)UINT16_MAX * UINT16_MAX / mean_square) : INFINITY;
}

void difference_draw(const srcnn_image *a, const srcnn_image *b, double gain, const srcnn_image *to)
{
    assert(have_same_shape(a, b) && to->channels == colour_channels(a));
    int steps[RUN * 4] = {0};
    float shown[RUN * 3];
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x += RUN) {
            int count = subtract_run(a, b, x, y, steps);
            for (int i = 0; i < count; i++) {
                const int *pixel = steps + (size_t)i * a->channels;
                int in_alpha = has_alpha(a) ? pixel[to->channels] : 0;
                for (int c = 0; c < to->channels; c++)
                    shown[i * to->channels + c] =
                        (float)(gain * max_int(pixel[c], in_alpha) / UINT16_MAX);
            }
            image_store(to, x, y, count, shown);
        }
    }
}
