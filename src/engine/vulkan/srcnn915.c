/* The three layers of a 9-1-5 network in one launch: see shaders/vulkan/srcnn915.comp. */
#include "base/numbers.h"
#include "engine/vulkan/method.h"
#include "engine/vulkan/weights.h"

enum { FEATURES = SRCNN_FEATURES, MAPS = SRCNN_MAPS, SHARES = 32 };
enum { WINDOW = 96, LAST_COLUMN = 80, ONES = 89 }; /* a window's inputs, and places among them */
enum {
    SECOND = WINDOW * FEATURES,
    THIRD = SECOND + FEATURES * MAPS,
    HALVES = THIRD + MAPS * SHARES
};
enum { LAST_LOSS = 4 }; /* columns of a group that the last layer leaves unfinished */
enum { LUMA_BUFFER = FIRST_MAPS, OUTPUT_BUFFER };

/* Each tap hands what it loses by rounding to its neighbour. The enlargement is smooth, so the two
 * errors nearly cancel. */
static void pack_filter(const card *gpu, const node *first, int feature, uint16_t *matrices)
{
    float carried = 0, bias = first->constants[feature];
    for (int tap = 0; tap < 9 * 9; tap++) {
        int y = tap / 9, x = y % 2 ? 8 - tap % 9 : tap % 9;
        int input = x < 8 ? 8 * y + x : LAST_COLUMN + y;
        float weight = node_weight(first, feature, 0, y, x);
        matrices[weight_place(gpu, feature, input, WINDOW, 0, 1)] = half_from(weight + carried);
        carried = low_part(weight + carried);
        bias += weight / 2; /* for the half that luma.comp takes off */
    }
    matrices[weight_place(gpu, feature, ONES, WINDOW, 0, 1)] = half_from(bias);
    matrices[weight_place(gpu, feature, ONES + 1, WINDOW, 0, 1)] = half_from(low_part(bias));
}

static bool pack(matrix_network *self, const network *net, buffer *weights, srcnn_error *error)
{
    const node *first = &net->nodes[1], *second = &net->nodes[2], *third = &net->nodes[3];
    stored_weights *packed = weights_append(weights, HALVES, error);
    if (!packed)
        return false;
    packed->constants[MAPS] = third->constants[0];
    for (int feature = 0; feature < FEATURES; feature++)
        pack_filter(self->gpu, first, feature, packed->matrices);
    for (int map = 0; map < MAPS; map++) {
        packed->constants[map] = second->constants[map];
        for (int feature = 0; feature < FEATURES; feature++)
            packed->matrices[SECOND + weight_place(self->gpu, map, feature, FEATURES, 0, 1)] =
                half_from(node_weight(second, map, feature, 0, 0));
        for (int tap = 0; tap < 5 * 5; tap++)
            packed->matrices[THIRD + weight_place(self->gpu, tap, map, MAPS, 0, 1)] =
                half_from(node_weight(third, 0, map, tap / 5, tap % 5));
    }
    return true;
}

static void count_bytes_a_pixel(const matrix_network *self, int *largest, int *total)
{
    (void)self;
    *largest = sizeof(float);
    *total = 2 * sizeof(float);
}

static launch luma_launch(const tile *part, rect area)
{
    enum { ROWS = 16 };
    launch luma = input_launch("luma.spv", part, area);
    luma.constants.rows = ROWS;
    luma.groups[1] = divide_up(area.height, ROWS);
    return luma;
}

static launch layers_launch(const matrix_network *self, const tile *part)
{
    rect area = part->output;
    shader_constants shape = srcnn915_shape(self->gpu, self->limits, self->splits_input);
    int across = divide_up(area.width, shape.threads / shape.lanes * shape.m - LAST_LOSS);
    int rows = strip_rows_for(self->gpu, self->limits, &shape, across, area.height);
    return (launch){.shader = self->limits->converts ? "srcnn915_converting.spv" : "srcnn915.spv",
                    .constants = shape,
                    .parameters = {.size = {area.width, area.height}, .strip_rows = rows},
                    .inputs = {LUMA_BUFFER},
                    .output = OUTPUT_BUFFER,
                    .groups = {across, divide_up(area.height, rows), 1}};
}

static bool list_launches(const matrix_network *self, const tile *part, buffer *launches,
                          srcnn_error *error)
{
    rect input = tile_area(part, part->network->reach);
    launch all[] = {luma_launch(part, input), layers_launch(self, part),
                    finish_launch(part, OUTPUT_BUFFER)};
    int pitch = round_up(input.width, 32); /* whole lines of the cache */
    for (int i = 0; i < COUNT_OF(all); i++) {
        all[i].constants.float_map = true;
        all[i].parameters.map_pitch = pitch;
        if (all[i].output != RESULT_BUFFER)
            all[i].output_bytes = sizeof(float) * pitch * input.height;
    }
    return buffer_append(launches, all, sizeof all, error);
}

/* An enlargement has next to no fine detail, so training can leave filters that magnify it a
 * hundredfold. They do the same to the input's rounding, unless the input comes in two halves. */
static bool refine(matrix_network *self)
{
    bool can = !self->splits_input;
    self->splits_input = true;
    return can;
}

const method matrix_srcnn915 = {.refine = refine,
                                .pack = pack,
                                .count_bytes_a_pixel = count_bytes_a_pixel,
                                .list_launches = list_launches};
