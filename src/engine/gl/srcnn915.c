/* The three layers of a 9-1-5 network in one dispatch: see shaders/srcnn915.comp. */
#include "base/numbers.h"
#include "engine/gl/dispatch.h"

#include <string.h>

enum {
    FEATURES = SRCNN_FEATURES,
    MAPS = SRCNN_MAPS,
    GROUP = 16,       /* threads along a group's side; smaller groups are slower on NVIDIA */
    SIDE = 2 * GROUP, /* pixels along it */
    FIRST_LOSS = 8,   /* what the first layer takes off a side */
    LAST_LOSS = 4,
};

enum { LUMA_BUFFER, PATCH_BUFFER };

typedef struct packed_weights {
    struct {
        float filter[80], into_maps[MAPS];
    } features[FEATURES];
    float map_filters[MAPS][24];
    struct {
        float last_tap, bias;
    } leftovers[FEATURES + MAPS];
} packed_weights;

static void pack(packed_weights *packed, const node layers[3])
{
    for (size_t feature = 0; feature < FEATURES; feature++) {
        const float *filter = &layers[0].weights[feature * 81];
        memcpy(packed->features[feature].filter, filter, sizeof packed->features[0].filter);
        packed->leftovers[feature].last_tap = filter[80];
        packed->leftovers[feature].bias = layers[0].constants[feature];
        for (size_t map = 0; map < MAPS; map++)
            packed->features[feature].into_maps[map] = layers[1].weights[map * FEATURES + feature];
    }
    for (size_t map = 0; map < MAPS; map++) {
        const float *filter = &layers[2].weights[map * 25];
        memcpy(packed->map_filters[map], filter, sizeof packed->map_filters[0]);
        packed->leftovers[FEATURES + map].last_tap = filter[24];
        packed->leftovers[FEATURES + map].bias = layers[1].constants[map];
    }
}

static bool load(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error)
{
    packed_weights packed;
    pack(&packed, &net->nodes[1]);
    self->kernels[0].weights = storage_with(&packed, sizeof packed);

    /* Whole groups. So few rows cut a band in at least two, so that transfers overlap kernels. */
    int rows = owner->context->storage_block_size >= 1 << 27 ? 18 : 6;
    self->base.limits = (tile_limits){
        .width = 128 * SIDE - LAST_LOSS, .height = rows * SIDE - LAST_LOSS, .wanted_count = 1};
    self->finish_bias = network_output(net)->constants[0];
    recipe_define(&self->finish, "GROUP", GROUP);

    shader_recipe recipe = {.file = "srcnn915.comp"};
    recipe_define(&recipe, "GROUP", GROUP);
    return shader_get(owner->shaders, &recipe, &self->kernels[0].shader, error);
}

static plane_size plane_for(const tile *part)
{
    rect maps = tile_area(part, LAST_LOSS / 2);
    return (plane_size){round_up(maps.width, SIDE) + FIRST_LOSS,
                        round_up(maps.height, SIDE) + FIRST_LOSS};
}

static size_t buffer_bytes(const compute_program *self, plane_size plane, int index)
{
    (void)self;
    if (index == LUMA_BUFFER)
        return sizeof(float) * plane.width * plane.height;
    size_t patches = (size_t)(plane.width / SIDE) * (plane.height / SIDE);
    return index == PATCH_BUFFER ? sizeof(float) * patches * (SIDE + LAST_LOSS) * (SIDE + LAST_LOSS)
                                 : 0;
}

static GLuint run(const compute_program *self, const tile *part, const storage *working,
                  pacer *pace)
{
    plane_size plane = plane_for(part);
    glUseProgram(self->kernels[0].shader);
    set_pair(self->kernels[0].shader, "plane_size", plane.width, plane.height);
    bind_storage(BIND_INPUT, working[LUMA_BUFFER].name);
    bind_storage(BIND_OUTPUT, working[PATCH_BUFFER].name);
    bind_storage(BIND_WEIGHTS, self->kernels[0].weights);
    double multiply_adds = network_multiply_adds(part->network) * plane.width * plane.height;
    for (span slice = {0}; pacer_next(pace, &slice, plane.height / SIDE, multiply_adds);) {
        set_int(self->kernels[0].shader, "first_group_row", slice.first);
        dispatch(plane.width / SIDE, slice.count, 1);
    }
    return working[PATCH_BUFFER].name;
}

const step_runner fused_srcnn915 = {
    .load = load, .plane_for = plane_for, .buffer_bytes = buffer_bytes, .run = run};
