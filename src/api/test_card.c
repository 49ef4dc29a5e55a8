#include "api/test_card.h"

#include "api/spot_check.h"
#include "model/levels.h"

#include <math.h>

enum { SIDE = 32, FLAT_ROWS = 8 };

/* In levels. A large picture has rarer errors than the card, and those must stay under a level. The
 * card's own largest is too much a matter of chance to foretell them, so the measure is the fourth
 * root of the mean fourth power. Large noise took models of 0.16 and 0.17 to two levels on an H100,
 * and none of up to 0.13. */
static const double MOST_ERROR = 0.14;

/* Grey noise is the stronger for a network of luma, and coloured noise for one of colour. */
static void paint(uint8_t pixels[SIDE][SIDE][3])
{
    uint32_t noise = 1;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            noise = noise * 1664525 + 1013904223;
            bool is_left = x < SIDE / 2;
            for (int c = 0; c < 3; c++) {
                bool is_lit = y < FLAT_ROWS ? is_left : noise >> (is_left ? 31 : 31 - c) & 1;
                pixels[y][x][c] = is_lit ? UINT8_MAX : 0;
            }
        }
    }
}

static float clamped(float sample)
{
    return fminf(fmaxf(sample, 0), 1);
}

static bool is_near(const srcnn_image *found, const srcnn_image *expected, float level)
{
    const float *theirs = found->pixels, *ours = expected->pixels;
    size_t count = image_bytes(found) / sizeof(float);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double apart = fabsf(clamped(theirs[i]) - clamped(ours[i])) / level;
        if (!isfinite(theirs[i]) || apart >= 1)
            return false;
        sum += apart * apart * apart * apart;
    }
    return pow(sum / (double)count, 0.25) <= MOST_ERROR;
}

bool run_test_card(engine *half, const program *loaded, const network *net, pool *threads,
                   bool *spoiled, srcnn_error *error)
{
    uint8_t pixels[SIDE][SIDE][3];
    paint(pixels);
    srcnn_image card = {
        .pixels = pixels, .stride = sizeof pixels[0], .width = SIDE, .height = SIDE, .channels = 3};
    srcnn_image found = {.width = SIDE * net->scale,
                         .height = SIDE * net->scale,
                         .channels = 3,
                         .sample = SRCNN_F32};
    srcnn_image expected = found;
    buffer storage[2] = {0};
    bool done =
        image_place(&found, &storage[0], error) && image_place(&expected, &storage[1], error);
    if (done) {
        plan whole = plan_make(net, &card, 0, 0, &found, loaded->limits);
        done = half->run(half, loaded, &whole, error) &&
               compute_on_cpu(&whole, whole.cells, threads, &expected, error);
    }
    *spoiled = done && !is_near(&found, &expected, network_level(net, SRCNN_U8));
    buffer_free(&storage[0]);
    buffer_free(&storage[1]);
    return done;
}
