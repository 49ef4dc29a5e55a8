#include "io/levels.h"

#include "base/bytes.h"

#include <assert.h>
#include <math.h>

static size_t count_samples(const srcnn_image *image)
{
    assert(image->sample == SRCNN_F32 && image->stride == row_bytes(image));
    return image_bytes(image) / sizeof(float);
}

/* Programs put data of 8 or 16 bits into 32 as it is. Against the whole range that would be black,
 * and fainter than the network's own errors. So white is at the fewest whole bytes that hold it. */
static void find_range(const float *samples, size_t count, level_coding *coding)
{
    float least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = samples[i] < least ? samples[i] : least;
        most = samples[i] > most ? samples[i] : most;
    }
    for (int bits = 8; bits <= coding->bits; bits += 8) {
        bool has_sign = least < 0 || (coding->is_signed && bits == coding->bits);
        coding->white = ldexp(1, bits - has_sign) - 1;
        coding->black = least < 0 ? -coding->white - 1 : 0;
        if (least >= coding->black && most <= coding->white)
            break;
    }
}

static double integer_for(float sample, const level_coding *coding)
{
    return round(coding->black + fminf(fmaxf(sample, 0), 1) * (coding->white - coding->black));
}

bool spread_integers(const srcnn_image *image, level_coding *coding)
{
    float *samples = image->pixels;
    size_t count = count_samples(image);
    find_range(samples, count, coding);
    bool exact = true;
    for (size_t i = 0; i < count; i++) {
        double integer = samples[i];
        samples[i] = (float)((integer - coding->black) / (coding->white - coding->black));
        exact = exact && integer_for(samples[i], coding) == integer;
    }
    return exact;
}

static void pack_integers(const srcnn_image *image, const level_coding *coding)
{
    const float *samples = image->pixels;
    int size = coding->bits / 8;
    for (size_t i = 0, count = count_samples(image); i < count; i++)
        store_uint((uint8_t *)image->pixels + i * size, size, LITTLE_END,
                   (uint64_t)(int64_t)integer_for(samples[i], coding));
}

static bool is_alpha(const srcnn_image *image, size_t index)
{
    return has_alpha(image) && (index + 1) % image->channels == 0;
}

void spread_floats(const srcnn_image *image, bool to_be_restored, level_coding *coding)
{
    float *samples = image->pixels, least = INFINITY, most = -INFINITY;
    size_t count = count_samples(image), outside = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_alpha(image, i))
            continue;
        least = samples[i] < least ? samples[i] : least;
        most = samples[i] > most ? samples[i] : most;
        outside += samples[i] < 0 || samples[i] > 2;
    }
    size_t colours = count / image->channels * colour_channels(image);
    if (outside <= colours / 2 && !(to_be_restored && least < -0.1f))
        return;
    bool are_bytes = least >= 0 && most <= UINT8_MAX; /* as many programs leave them */
    if (are_bytes) {
        coding->black = 0;
        coding->white = UINT8_MAX;
    } else {
        coding->black = least;
        coding->white = most > least ? most : least + fabsf(least);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_alpha(image, i))
            samples[i] = (float)((samples[i] - coding->black) / (coding->white - coding->black));
}

static void restore_floats(const srcnn_image *image, const level_coding *coding)
{
    float *samples = image->pixels;
    for (size_t i = 0, count = count_samples(image); i < count; i++) {
        if (is_alpha(image, i))
            samples[i] = fminf(fmaxf(samples[i], 0), 1);
        else if (coding->white > coding->black)
            samples[i] = (float)(coding->black + samples[i] * (coding->white - coding->black));
    }
}

void restore_levels(const srcnn_image *image, const level_coding *coding)
{
    if (coding->bits > 0)
        pack_integers(image, coding);
    else
        restore_floats(image, coding);
}

bool zero_non_numbers(const srcnn_image *image)
{
    float *samples = image->pixels;
    bool found = false;
    for (size_t i = 0, count = count_samples(image); i < count; i++) {
        if (isnan(samples[i]) || fabsf(samples[i]) > 1e30f) {
            samples[i] = 0;
            found = true;
        }
    }
    return found;
}

bool clip_levels(const srcnn_image *image)
{
    float *samples = image->pixels;
    bool shows = false;
    for (size_t i = 0, count = count_samples(image); i < count; i++) {
        float clipped = fminf(fmaxf(samples[i], 0), 1);
        shows |= fabsf(clipped - samples[i]) > 0.5f / 255;
        samples[i] = clipped;
    }
    return shows;
}
