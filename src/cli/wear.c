#include "cli/wear.h"

#include "base/numbers.h"
#include "image/frame.h"

#include <math.h>

enum {
    BLOCK = 8,
    OFF_GRID = 2,                 /* a shift that misses grids of 4 as well as of 8 */
    PATCH = 2 * BLOCK + OFF_GRID, /* holds a block at any phase, and its shifted twin */
    MOST_PATCHES_A_SIDE = 24,
    LEAST_PATCHES = 16,
};

/* Limits, chosen on worn copies of the training pictures. All but the first two are in dB. */
static const double LEAST_DETAIL = 1e-3, MOST_NOISY_SHARE = 0.15, MOST_AT_NYQUIST = -6,
                    LEAST_SHARPNESS = -17.5, MOST_GRID = 1, MOST_GRID_OF_FINE_JPEG = 4.2;

typedef struct place {
    int x, y;
} place;

typedef struct survey {
    srcnn_image image;
    float levels; /* of 255, for a sample of 1 */
    place count;  /* of patches */
    float cosines[BLOCK][BLOCK];
} survey;

typedef struct patch {
    float luma[PATCH][PATCH];
} patch;

/* The squares of a block's cosine transform. */
typedef struct spectrum {
    float power[BLOCK][BLOCK];
} spectrum;

/* A mean of ratios, in which busy blocks count and calm ones hardly do. */
typedef struct ratio {
    double sum, weight;
} ratio;

static void ratio_add(ratio *self, double above, double below, double busy)
{
    const double ROUNDING_NOISE = 0.1;
    double weight = (above + below) / (above + below + busy);
    self->sum += weight * 10 * log10((above + ROUNDING_NOISE) / (below + ROUNDING_NOISE));
    self->weight += weight;
}

static double decibels(ratio self)
{
    return self.weight > 0 ? self.sum / self.weight : 0;
}

/* ---- Patches ---- */

static int places_along(int side)
{
    return side < PATCH ? 0 : (side - PATCH) / BLOCK + 1;
}

static survey survey_of(const picture *source)
{
    survey self = {.image = source->image, .levels = 255};
    if (!source->image.pixels) {
        self.image = frame_plane(&source->planes, 0);
        level_range range = nominal_levels(&source->planes, 0);
        float largest = self.image.sample == SRCNN_U8 ? UINT8_MAX : UINT16_MAX;
        self.levels *= largest / (float)(range.high - range.low);
    }
    self.count = (place){.x = min_int(places_along(self.image.width), MOST_PATCHES_A_SIDE),
                         .y = min_int(places_along(self.image.height), MOST_PATCHES_A_SIDE)};
    for (int i = 0; i < BLOCK; i++)
        for (int wave = 0; wave < BLOCK; wave++)
            self.cosines[i][wave] =
                (float)(cos((i + 0.5) * wave * M_PI / BLOCK) * sqrt((wave ? 2.0 : 1.0) / BLOCK));
    return self;
}

/* Fails where alpha hides a pixel, whose colour must have no say. */
static bool read_patch(const survey *self, int index, patch *to)
{
    const srcnn_image *image = &self->image;
    int left = BLOCK * (index % self->count.x * places_along(image->width) / self->count.x);
    int top = BLOCK * (index / self->count.x * places_along(image->height) / self->count.y);
    for (int y = 0; y < PATCH; y++) {
        float row[PATCH * 4];
        image_load(image, left, top + y, PATCH, row);
        for (int x = 0; x < PATCH; x++) {
            const float *pixel = row + (size_t)x * image->channels;
            if (has_alpha(image) && pixel[image->channels - 1] == 0)
                return false;
            to->luma[y][x] = self->levels * luma_of(pixel, image->channels);
        }
    }
    return true;
}

static spectrum spectrum_at(const survey *self, const patch *from, int left, int top)
{
    float rows[BLOCK][BLOCK] = {0};
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
            for (int u = 0; u < BLOCK; u++)
                rows[y][u] += from->luma[top + y][left + x] * self->cosines[x][u];
    spectrum found = {0};
    for (int v = 0; v < BLOCK; v++) {
        for (int y = 0; y < BLOCK; y++)
            for (int u = 0; u < BLOCK; u++)
                found.power[v][u] += rows[y][u] * self->cosines[y][v];
        for (int u = 0; u < BLOCK; u++)
            found.power[v][u] *= found.power[v][u];
    }
    return found;
}

/* ---- Noise, aliasing and softness show in how power falls with frequency ---- */

typedef struct findings {
    int patches, noisy_patches;
    ratio at_nyquist, sharpness;
    double steps_across[BLOCK], steps_down[BLOCK]; /* before each phase of the grid */
} findings;

/* The mean power of the waves whose higher frequency lies from `first` to `last`, and whose lower
 * one is at least `least`. */
static double band(const spectrum *self, int first, int last, int least)
{
    double sum = 0;
    int count = 0;
    for (int higher = first; higher <= last; higher++) {
        for (int lower = least; lower < higher; lower++, count += 2)
            sum += self->power[higher][lower] + self->power[lower][higher];
        sum += self->power[higher][higher];
        count++;
    }
    return sum / count;
}

static void note_spectrum(findings *self, const spectrum *block)
{
    const double BUSY = 1000;
    /* Every good reducing filter fades out towards the highest frequency. */
    ratio_add(&self->at_nyquist, band(block, 7, 7, 4), band(block, 5, 5, 2), BUSY);
    ratio_add(&self->sharpness, band(block, 6, 7, 0), band(block, 2, 3, 0), BUSY);
    /* Noise is about as strong in fine waves as in coarse ones, and has 2 to 12 levels or so. */
    double fine = band(block, 4, 7, 0), coarse = band(block, 1, 3, 0);
    self->noisy_patches += fine > 2.5 && fine < 150 && coarse < 2.5 * fine;
}

/* ---- A codec leaves many waves at zero, but only in blocks that lie on its grid ---- */

/* How far the step between the middle two of four samples stands out from those beside it. */
static float step_share(float a, float b, float c, float d)
{
    return fabsf(c - b) / (fabsf(b - a) + fabsf(c - b) + fabsf(d - c) + 2);
}

static void note_steps(findings *self, const patch *from)
{
    const float(*luma)[PATCH] = from->luma;
    for (int line = 0; line < BLOCK; line++) {
        for (int phase = 0, at = BLOCK; phase < BLOCK; phase++, at++) {
            self->steps_across[phase] += step_share(luma[line][at - 2], luma[line][at - 1],
                                                    luma[line][at], luma[line][at + 1]);
            self->steps_down[phase] += step_share(luma[at - 2][line], luma[at - 1][line],
                                                  luma[at][line], luma[at + 1][line]);
        }
    }
}

static int strongest(const double steps[BLOCK])
{
    int found = 0;
    for (int phase = 1; phase < BLOCK; phase++)
        if (steps[phase] > steps[found])
            found = phase;
    return found;
}

/* A geometric mean, which waves near zero pull down. */
static double typical_fine_power(const spectrum *self)
{
    double logarithms = 0;
    int count = 0;
    for (int v = 0; v < BLOCK; v++) {
        double product = 1;
        for (int u = max_int(0, 4 - v); u < BLOCK; u++, count++)
            product *= self->power[v][u] + 0.2;
        logarithms += log(product);
    }
    return exp(logarithms / count);
}

static double grid_strength(const survey *self, place phase)
{
    const double BUSY = 2;
    ratio strength = {0};
    for (int i = 0; i < self->count.x * self->count.y; i++) {
        patch next;
        if (!read_patch(self, i, &next))
            continue;
        spectrum on = spectrum_at(self, &next, phase.x, phase.y);
        spectrum off = spectrum_at(self, &next, phase.x + OFF_GRID, phase.y + OFF_GRID);
        ratio_add(&strength, typical_fine_power(&off), typical_fine_power(&on), BUSY);
    }
    return decibels(strength);
}

/* A crop moves the grid. Steps give that away, unless the codec has smoothed them over. */
static double strongest_grid(const survey *self, const findings *found)
{
    place stepped = {.x = strongest(found->steps_across), .y = strongest(found->steps_down)};
    double unmoved = grid_strength(self, (place){0});
    return stepped.x || stepped.y ? fmax(unmoved, grid_strength(self, stepped)) : unmoved;
}

wear find_wear(const picture *source)
{
    survey patches = survey_of(source);
    findings found = {0};
    for (int i = 0; i < patches.count.x * patches.count.y; i++) {
        patch next;
        if (!read_patch(&patches, i, &next))
            continue;
        spectrum block = spectrum_at(&patches, &next, OFF_GRID, OFF_GRID);
        note_spectrum(&found, &block);
        note_steps(&found, &next);
        found.patches++;
    }
    if (found.patches < LEAST_PATCHES)
        return (wear){.too_small = true};
    if (found.sharpness.weight < LEAST_DETAIL * found.patches)
        return (wear){.blank = true};
    double grid = strongest_grid(&patches, &found);
    return (wear){.noisy = found.noisy_patches > MOST_NOISY_SHARE * found.patches,
                  .aliased = decibels(found.at_nyquist) > MOST_AT_NYQUIST,
                  .soft = decibels(found.sharpness) < LEAST_SHARPNESS,
                  .compressed = grid > MOST_GRID,
                  .harshly_compressed = grid > MOST_GRID_OF_FINE_JPEG};
}
