/* libimagequant chooses the colours. Its own dithering spreads errors over a whole frame, which
 * would flicker, so here a colour becomes a fixed pattern of two. */
#include "base/bytes.h"
#include "base/loader.h"
#include "io/colour/palette.h"

#include <assert.h>
#include <libimagequant.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define IMAGEQUANT_FUNCTIONS(F) \
    F(liq_attr_create) F(liq_attr_destroy) F(liq_set_max_colors) F(liq_histogram_create) \
    F(liq_histogram_destroy) F(liq_histogram_add_image) F(liq_histogram_quantize) \
    F(liq_image_create_rgba) F(liq_image_destroy) F(liq_get_palette) F(liq_result_destroy)
/* clang-format on */
DECLARE_LIBRARY(imagequant, IMAGEQUANT_FUNCTIONS);
DEFINE_LIBRARY(imagequant, IMAGEQUANT_FUNCTIONS, IMAGEQUANT_FILES)

/* Built with OpenMP, libimagequant would take every core, and its sums would depend on their
 * number. */
void omp_set_num_threads(int count);
#define OPENMP_FUNCTIONS(F) F(omp_set_num_threads)
#define OPENMP_FILES {"libgomp.so.1", "libgomp1"},
DECLARE_LIBRARY(openmp, OPENMP_FUNCTIONS);
DEFINE_LIBRARY(openmp, OPENMP_FUNCTIONS, OPENMP_FILES)

enum { ALL_COLOURS = 1 << 24, MEMO_BITS = 18, PATTERN_CELLS = 64 };

typedef struct mixture {
    uint32_t pixel; /* that it stands for */
    uint8_t nearest, other;
    uint8_t share; /* of the pattern's cells, that the other takes */
} mixture;

struct palette_work {
    liq_attr *settings;
    liq_histogram *histogram;
    int distinct;
    uint8_t seen[ALL_COLOURS / 8];
    mixture memos[1 << MEMO_BITS];
};

bool palette_open(palette *self, srcnn_error *error)
{
    *self = (palette){.work = allocate(1, sizeof *self->work, error)};
    struct palette_work *work = self->work;
    if (!work || !load_imagequant(error))
        return false;
    if (load_openmp(NULL))
        openmp.omp_set_num_threads(1); /* for this thread */
    work->settings = imagequant.liq_attr_create();
    work->histogram = work->settings ? imagequant.liq_histogram_create(work->settings) : NULL;
    return work->histogram || FAIL_MEMORY(error);
}

static void note_colour(palette *self, const uint8_t pixel[4])
{
    struct palette_work *work = self->work;
    uint32_t colour = load_le(pixel, 3);
    self->has_clear |= pixel[3] == 0;
    if (pixel[3] == 0 || work->seen[colour / 8] >> colour % 8 & 1)
        return;
    work->seen[colour / 8] |= 1 << colour % 8;
    if (work->distinct++ < PALETTE_ROOM)
        memcpy(self->colours[self->size++], pixel, 3);
}

bool palette_count(palette *self, const srcnn_image *pixels, srcnn_error *error)
{
    assert(pixels->channels == 4 && pixels->stride == row_bytes(pixels));
    struct palette_work *work = self->work;
    for (size_t at = 0; at < image_bytes(pixels); at += 4)
        note_colour(self, (const uint8_t *)pixels->pixels + at);
    liq_image *image = imagequant.liq_image_create_rgba(work->settings, pixels->pixels,
                                                        pixels->width, pixels->height, 0);
    if (!image)
        return FAIL_MEMORY(error);
    liq_error code = imagequant.liq_histogram_add_image(work->histogram, work->settings, image);
    imagequant.liq_image_destroy(image);
    return code == LIQ_OK || FAIL_MEMORY(error);
}

static bool reduce(palette *self, srcnn_error *error)
{
    struct palette_work *work = self->work;
    liq_result *result = NULL;
    imagequant.liq_set_max_colors(work->settings, PALETTE_ROOM - 1);
    if (imagequant.liq_histogram_quantize(work->histogram, work->settings, &result) != LIQ_OK)
        return FAIL_MEMORY(error);
    const liq_palette *chosen = imagequant.liq_get_palette(result);
    self->size = 0;
    for (unsigned i = 0; i < chosen->count; i++)
        if (chosen->entries[i].a > 0)
            memcpy(self->colours[self->size++], &chosen->entries[i], 3);
    imagequant.liq_result_destroy(result);
    return true;
}

bool palette_choose(palette *self, srcnn_error *error)
{
    if (self->work->distinct + self->has_clear > PALETTE_ROOM && !reduce(self, error))
        return false;
    self->key = self->size < PALETTE_ROOM ? self->size : NO_KEY;
    return true;
}

/* The dot product of the ways from one colour to two others. */
static int dot_from(const uint8_t *origin, const uint8_t *one, const uint8_t *other)
{
    int sum = 0;
    for (int c = 0; c < 3; c++)
        sum += (one[c] - origin[c]) * (other[c] - origin[c]);
    return sum;
}

static int nearest_to(const palette *self, const uint8_t *pixel)
{
    int nearest = 0;
    for (int i = 0, least = INT32_MAX; i < self->size; i++) {
        int distance = dot_from(pixel, self->colours[i], self->colours[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* The second colour is the one that takes most off the error, less a price for its grain. */
static mixture mixture_for(const palette *self, const uint8_t pixel[4])
{
    const float grain_price = 0.1f;
    mixture best = {.pixel = load_le(pixel, 4), .nearest = (uint8_t)nearest_to(self, pixel)};
    const uint8_t *nearest = self->colours[best.nearest];
    float most_gained = 0;
    for (int i = 0; i < self->size; i++) {
        float along = (float)dot_from(nearest, pixel, self->colours[i]);
        if (along <= most_gained)
            continue;
        float share = along / (float)dot_from(nearest, self->colours[i], self->colours[i]);
        float gained = along * (share - grain_price * (1 - share));
        if (gained > most_gained) {
            most_gained = gained;
            best.other = (uint8_t)i;
            best.share = (uint8_t)lrintf(share * PATTERN_CELLS);
        }
    }
    return best;
}

/* Bayer's order, in which any number of first cells lie evenly. */
static int cell_at(int x, int y)
{
    int cell = 0;
    for (int bit = 0; bit < 3; bit++)
        cell = cell << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    return cell;
}

uint8_t palette_index(const palette *self, const uint8_t pixel[4], int x, int y)
{
    const uint32_t golden_ratio = 0x9E3779B1, whole = load_le(pixel, 4);
    if (pixel[3] == 0)
        return (uint8_t)self->key;
    mixture *memo = &self->work->memos[whole * golden_ratio >> (32 - MEMO_BITS)];
    if (memo->pixel != whole)
        *memo = mixture_for(self, pixel);
    return cell_at(x, y) < memo->share ? memo->other : memo->nearest;
}

void palette_close(palette *self)
{
    struct palette_work *work = self->work;
    if (work && work->histogram)
        imagequant.liq_histogram_destroy(work->histogram);
    if (work && work->settings)
        imagequant.liq_attr_destroy(work->settings);
    free(work);
}
