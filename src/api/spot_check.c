#include "api/spot_check.h"

#include "base/numbers.h"
#include "model/levels.h"

#include <math.h>

enum { SPOT_CELLS = 8, CANDIDATES_A_SIDE = 8 };

static const float MOST_LEVELS_APART = 1.5f, LEAST_LEVELS_OF_CONTRAST = 8;

static float contrast_of(const srcnn_image *source, rect spot)
{
    float darkest = INFINITY, brightest = -INFINITY;
    for (int y = spot.y; y < spot.y + spot.height; y++) {
        float row[SPOT_CELLS * 3];
        image_load(source, spot.x, y, spot.width, row);
        for (int x = 0; x < spot.width; x++) {
            float luma = luma_of(row + (size_t)x * source->channels, source->channels);
            darkest = fminf(darkest, luma);
            brightest = fmaxf(brightest, luma);
        }
    }
    return brightest - darkest;
}

static rect busiest_spot(const plan *band)
{
    rect cells = band->cells;
    rect best = {.x = cells.x,
                 .y = cells.y,
                 .width = min_int(cells.width, SPOT_CELLS),
                 .height = min_int(cells.height, SPOT_CELLS)};
    for (int i = 0; i < CANDIDATES_A_SIDE * CANDIDATES_A_SIDE; i++) {
        rect next = best;
        next.x = cells.x + (cells.width - best.width) * (i % CANDIDATES_A_SIDE) / CANDIDATES_A_SIDE;
        next.y =
            cells.y + (cells.height - best.height) * (i / CANDIDATES_A_SIDE) / CANDIDATES_A_SIDE;
        if (contrast_of(&band->source, next) > contrast_of(&band->source, best))
            best = next;
    }
    return best;
}

bool compute_on_cpu(const plan *band, rect spot, pool *threads, const srcnn_image *result,
                    srcnn_error *error)
{
    engine_host host = {.threads = threads, .timings = &(srcnn_timings){0}};
    engine *cpu = cpu_engine_open(&host, error);
    if (!cpu)
        return false;
    program *loaded = NULL;
    bool done = cpu->load(cpu, band->network, &loaded, error);
    if (done) {
        plan small =
            plan_make(band->network, &band->source, spot.x, spot.y, result, loaded->limits);
        done = cpu->run(cpu, loaded, &small, error);
    }
    if (loaded)
        cpu->unload(cpu, loaded);
    cpu->close(cpu);
    return done;
}

/* Floats may lie far outside 0 to 1, and their rounding grows with them. */
static bool agree(const srcnn_image *found, const srcnn_image *expected, float tolerance)
{
    for (int y = 0; y < found->height; y++) {
        float theirs[SPOT_CELLS * MAX_SCALE * 3], ours[SPOT_CELLS * MAX_SCALE * 3];
        image_load(found, 0, y, found->width, theirs);
        image_load(expected, 0, y, found->width, ours);
        for (int i = 0; i < found->width * found->channels; i++)
            if (isfinite(ours[i]) &&
                !(fabsf(theirs[i] - ours[i]) <= tolerance * fmaxf(1, fabsf(ours[i]))))
                return false;
    }
    return true;
}

bool spot_check(const plan *band, pool *threads, bool *convincing, srcnn_error *error)
{
    int scale = band->network->scale;
    float level = network_level(band->network, band->result.sample);
    rect spot = busiest_spot(band);
    srcnn_image found = image_crop(&band->result, (rect){.x = (spot.x - band->cells.x) * scale,
                                                         .y = (spot.y - band->cells.y) * scale,
                                                         .width = spot.width * scale,
                                                         .height = spot.height * scale});
    srcnn_image expected = found;
    buffer storage = {0};
    bool passed = image_place(&expected, &storage, error) &&
                  compute_on_cpu(band, spot, threads, &expected, error) &&
                  (agree(&found, &expected, MOST_LEVELS_APART * level) ||
                   FAIL(error, SRCNN_ERROR_DEVICE, "the GPU's result differs from the CPU's"));
    buffer_free(&storage);
    *convincing = passed && contrast_of(&band->source, spot) >= LEAST_LEVELS_OF_CONTRAST * level;
    return passed;
}
