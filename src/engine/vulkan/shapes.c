#include "engine/vulkan/shapes.h"

#include "base/numbers.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SETTING = 256, MOST_THREADS = 512 };
enum { MOST_FETCHES = 8 }; /* pieces that wait in a thread's registers */
enum { MOST_TAIL_SLABS = 4 };
enum { FEW_WEIGHTS = 5 };       /* matrices of 16x16 */
enum { LEAST_STRIP_ROWS = 16 }; /* in a flatter strip, too much goes on starting it */

static bool apply_setting(tuning *self, const char *setting, int length)
{
    const struct {
        const char *name;
        int *value, least;
    } members[] = {{"room=", &self->room, 1},
                   {"rows=", &self->rows, 1},
                   {"subgroups=", &self->subgroups, 1},
                   {"resident=", &self->resident, 1},
                   {"converts=", &self->converts, 0}};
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
    /* A matrix takes 4 of a thread's 255 registers on NVIDIA's cards, and 8 on AMD's. lavapipe has
     * no limit, and so tests NVIDIA's shapes. The rest were the fastest on an H100. */
    *self = (tuning){.room = gpu->is_nvidia || gpu->is_lavapipe ? 44 : 20,
                     .rows = 4,
                     .subgroups = 4,
                     .resident = 8,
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

/* Of 16x16, that a subgroup multiplies by. */
static int weight_matrices(const shader_constants *shape)
{
    return shape->kernel * shape->taps_across * shape->input_slabs +
           shape->teams * shape->tail_slabs;
}

/* The registers go to weights if they all fit beside two rows, and what is left goes to rows. */
static void share_out_registers(shader_constants *shape, const tuning *limits)
{
    int weights = weight_matrices(shape);
    shape->held = weights + 2 * (shape->kernel + 1) <= limits->room;
    int sums = (limits->room - (shape->held ? weights : shape->kernel)) / 2;
    shape->rows = clamp_int(sums - (shape->kernel - 1), 1, limits->rows * (shape->held ? 1 : 2));
}

/* Weights that are not held come in batches, so that many loads are under way at once. */
static int batch_size(const shader_constants *shape, const tuning *limits)
{
    int terms = shape->taps_across * shape->input_slabs;
    int spare = limits->room - 2 * (shape->rows + shape->kernel - 1);
    int batch = shape->held ? terms : largest_divisor(terms, spare / shape->kernel);
    return batch * (SLAB / shape->k); /* as the shader's terms are only K deep */
}

static int staged_pixels(const shader_constants *shape)
{
    return shape->rows * (shape->strips * shape->m + shape->taps_across - 1);
}

static int shared_bytes(const shader_constants *shape)
{
    int staged = shape->stages * staged_pixels(shape) * (shape->input_slabs * PIECES + 1);
    int passed = shape->rows * shape->strips * shape->m * (shape->teams * PIECES + 1);
    return (staged + (shape->tail_slabs ? passed : 1)) * PIECE_BYTES;
}

/* On an H200, a multiprocessor's groups get no more shared memory between them than one may have
 * alone: with just over half of it, a kernel takes a third longer. */
static bool leaves_room_for_others(const shader_constants *shape, const card *gpu,
                                   const tuning *limits)
{
    return shared_bytes(shape) * limits->resident <=
           gpu->shared_bytes * shape->teams * shape->strips;
}

static bool fetches_fit(const shader_constants *shape)
{
    int pieces = staged_pixels(shape) * shape->input_slabs * PIECES;
    return pieces <= MOST_FETCHES * shape->teams * shape->strips * shape->lanes;
}

/* A second stage saves a barrier, but a tail needs that barrier anyway. */
static void share_out_memory(shader_constants *shape, const card *gpu, const tuning *limits)
{
    while (shape->rows > 1 && !fetches_fit(shape))
        shape->rows--;
    shape->stages = 2;
    if (shape->tail_slabs > 0 || !leaves_room_for_others(shape, gpu, limits))
        shape->stages = 1;
    while (shape->rows > 1 && !leaves_room_for_others(shape, gpu, limits))
        shape->rows--;
    while (shared_bytes(shape) > gpu->shared_bytes) {
        assert(shape->rows * shape->strips > 1); /* see LEAST_SHARED_BYTES */
        if (shape->rows > shape->strips)
            shape->rows--;
        else
            shape->strips /= 2;
    }
}

static shader_constants matrices_of(const card *gpu)
{
    return (shader_constants){.m = gpu->m, .n = gpu->n, .k = gpu->k, .lanes = gpu->lanes};
}

/* One group must make all of a tail's input, at a slab for each subgroup. */
int widest_tail(const tuning *limits)
{
    return min_int(limits->subgroups, MOST_TAIL_SLABS) * SLAB;
}

shader_constants convolution_shape(const card *gpu, const tuning *limits, convolution_size size)
{
    shader_constants shape = matrices_of(gpu);
    shape.kernel = size.kernel;
    shape.taps_across = size.taps_across;
    shape.input_slabs = size.input_slabs;
    shape.tail_slabs = size.tail_slabs;
    shape.teams = largest_divisor(size.output_slabs, limits->subgroups);
    shape.strips = limits->subgroups / shape.teams;
    share_out_registers(&shape, limits);
    share_out_memory(&shape, gpu, limits);
    shape.batch = batch_size(&shape, limits);
    shape.threads = shape.teams * shape.strips * shape.lanes;
    return shape;
}

shader_constants srcnn915_shape(const card *gpu, const tuning *limits, bool split)
{
    enum {
        MATRICES = 36,
        SUMS = 4,
        WINDOW_BYTES = 13 * PIECE_BYTES,
        SHARE_BYTES = 32 * sizeof(float)
    };
    enum { PASSING_BYTES = 9 * PIECE_BYTES }; /* all for a pixel: see srcnn915.comp */
    int subgroup_bytes = gpu->m * ((1 + split) * WINDOW_BYTES + SHARE_BYTES +
                                   (limits->converts ? 0 : PASSING_BYTES));
    int most_subgroups = (gpu->shared_bytes - 4 * SHARE_BYTES) / subgroup_bytes;
    shader_constants shape = matrices_of(gpu);
    shape.threads = largest_divisor(limits->subgroups, most_subgroups) * gpu->lanes;
    shape.held = MATRICES + 2 * SUMS <= limits->room;
    shape.rows = 1;
    shape.split = split;
    return shape;
}

/* Strips are as tall as still fills the card, since each begins by loading weights. They are whole
 * stages, so their height changes the order of no sum. */
int strip_rows_for(const card *gpu, const tuning *limits, const shader_constants *shape,
                   int groups_across, int height)
{
    /* A convolution with few weights leaves registers for twice the subgroups. */
    int weights = weight_matrices(shape);
    int resident = limits->resident * (weights > 0 && weights <= FEW_WEIGHTS ? 2 : 1);
    int groups = gpu->multiprocessors * max_int(1, resident * shape->lanes / shape->threads);
    int rows = divide_up(height, max_int(1, groups / groups_across));
    return round_up(max_int(rows, LEAST_STRIP_ROWS), shape->rows);
}
