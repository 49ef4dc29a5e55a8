#include "engine/vulkan/shapes.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SETTING = 256, MOST_THREADS = 512 };
enum { MOST_FETCHES = 8 };      /* pieces that wait in a thread's registers */
enum { LEAST_STRIP_ROWS = 16 }; /* in a flatter strip, too much goes on starting it */

static bool apply_setting(tuning *self, const char *setting, int length)
{
    const struct {
        const char *name;
        int *value, least;
    } members[] = {{"held=", &self->held, 0},         {"sums=", &self->sums, 1},
                   {"rows=", &self->rows, 1},         {"subgroups=", &self->subgroups, 1},
                   {"resident=", &self->resident, 1}, {"converts=", &self->converts, 0},
                   {"variant=", &self->variant, 0},   {"depth=", &self->depth, 1}};
    for (int i = 0; i < COUNT_OF(members); i++) {
        size_t name_length = strlen(members[i].name);
        if (strncmp(setting, members[i].name, name_length) != 0)
            continue;
        char *end;
        long value = strtol(setting + name_length, &end, 10);
        *members[i].value = (int)value;
        return end == setting + length && value >= members[i].least && value <= LARGEST_SETTING;
    }
    return false;
}

bool tuning_for(tuning *self, const card *gpu, srcnn_error *error)
{
    /* A matrix of halves takes 4 of a thread's 255 registers on NVIDIA's cards, and 8 on AMD's. */
    bool roomy = gpu->is_nvidia || gpu->is_lavapipe; /* which tests the shapes that NVIDIA's get */
    *self = (tuning){.held = roomy ? 36 : 12,
                     .sums = roomy ? 16 : 8,
                     .rows = 2,
                     .subgroups = 4,
                     .resident = 8,
                     .depth = 16,
                     .converts = true};
    const char *settings = getenv("SRCNN_VULKAN_TUNING");
    for (int length; settings && (length = next_word(&settings)) > 0; settings += length)
        if (!apply_setting(self, settings, length))
            return FAIL(error, SRCNN_ERROR_ARGUMENT, "SRCNN_VULKAN_TUNING cannot take \"%.*s\"",
                        length, settings);
    self->subgroups = min_int(self->subgroups, MOST_THREADS / gpu->lanes);
    self->converts = self->converts && gpu->converts;
    return true;
}

static int largest_divisor(int number, int most)
{
    int divisor = clamp_int(most, 1, number);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

/* The tuning counts matrices of 16 by 16, whatever the card's are. */
static void share_out_planes(shader_constants *shape, const tuning *limits, int output_planes)
{
    int weights_a_plane = shape->kernel * shape->taps_across * shape->input_planes;
    int sums_a_plane = limits->rows + shape->kernel - 1;
    shape->held = weights_a_plane <= limits->held;
    if (shape->held) {
        /* Sums take twice the registers of weights, and there is room for a third as many. */
        int room = limits->held + limits->held / 3 * 2;
        int most =
            min_int(limits->held / weights_a_plane, room / (weights_a_plane + 2 * sums_a_plane));
        shape->depth = largest_divisor(output_planes, min_int(most, limits->depth));
        shape->rows = limits->rows;
    } else { /* a load of weights then serves a product for each row */
        shape->depth =
            largest_divisor(output_planes, shape->kernel <= 3 ? min_int(2, limits->depth) : 1);
        shape->rows = max_int(1, limits->sums / shape->depth - (shape->kernel - 1));
    }
    shape->teams = largest_divisor(output_planes / shape->depth, limits->subgroups);
}

static bool stages_fit(const shader_constants *shape, const card *gpu)
{
    int pixels = shape->rows * (shape->strips * shape->m + shape->taps_across - 1);
    int pieces = shape->input_planes * PIECES;
    return 2 * pixels * (pieces + 1) * PIECE_BYTES + 16 +
                   (shape->variant ? 48 * shape->m * shape->teams * shape->strips : 0) <=
               gpu->shared_bytes &&
           pixels * pieces <=
               MOST_FETCHES * shape->teams * shape->strips * max_int(shape->lanes, 32);
}

static shader_constants matrices_of(const card *gpu)
{
    return (shader_constants){.m = gpu->m, .n = gpu->n, .k = gpu->k, .lanes = gpu->lanes};
}

/* One row of one strip always fits: see LEAST_SHARED_BYTES. */
shader_constants convolution_shape(const card *gpu, const tuning *limits, int kernel,
                                   int taps_across, int input_planes, int output_planes)
{
    shader_constants shape = matrices_of(gpu);
    shape.variant = limits->variant;
    shape.kernel = kernel;
    shape.taps_across = taps_across;
    shape.input_planes = input_planes;
    share_out_planes(&shape, limits, output_planes);
    shape.strips = limits->subgroups / shape.teams;
    while (!stages_fit(&shape, gpu) && shape.rows * shape.strips > 1) {
        if (shape.rows > shape.strips)
            shape.rows--;
        else
            shape.strips--;
    }
    shape.threads = shape.teams * shape.strips * shape.lanes;
    return shape;
}

shader_constants srcnn915_shape(const card *gpu, const tuning *limits)
{
    enum { MATRICES = 36, WINDOW_BYTES = 13 * PIECE_BYTES, SHARE_BYTES = 32 * sizeof(float) };
    enum { PASSING_BYTES = 9 * PIECE_BYTES }; /* all for a pixel: see srcnn915.comp */
    int subgroup_bytes =
        gpu->lanes * (WINDOW_BYTES + SHARE_BYTES) + (limits->converts ? 0 : gpu->m * PASSING_BYTES);
    int most_subgroups = (gpu->shared_bytes - 4 * SHARE_BYTES) / subgroup_bytes;
    shader_constants shape = matrices_of(gpu);
    shape.variant = limits->variant;
    shape.threads = largest_divisor(limits->subgroups, most_subgroups) * gpu->lanes;
    shape.held = limits->held >= MATRICES;
    shape.rows = 1;
    return shape;
}

/* Strips are as tall as still fills the card, since each begins by loading weights. They are whole
 * stages, so their height changes the order of no sum. */
int strip_rows_for(const card *gpu, const tuning *limits, const shader_constants *shape,
                   int groups_across, int height)
{
    int groups =
        gpu->multiprocessors * max_int(1, limits->resident * shape->lanes / shape->threads);
    int rows = divide_up(height, max_int(1, groups / groups_across));
    return round_up(max_int(rows, LEAST_STRIP_ROWS), shape->rows);
}
