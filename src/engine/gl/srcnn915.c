/* The three layers of a 9-1-5 network in one dispatch: see shaders/srcnn915.comp. */
#include "base/numbers.h"
#include "engine/gl/dispatch.h"

#include <string.h>

enum {
    FEATURES = 64,
    MAPS = 32,
    GROUP = 16,       /* threads along a group's side; smaller groups are slower on NVIDIA */
    SIDE = 2 * GROUP, /* pixels along it */
    FIRST_LOSS = 8,   /* what the first layer takes off a side */
    LAST_LOSS = 4,
};

typedef struct packed_weights {
    struct {
        float filter[80], into_maps[MAPS];
    } features[FEATURES];
    float map_filters[MAPS][24];
    struct {
        float last_tap, bias;
    } leftovers[FEATURES + MAPS];
} packed_weights;

bool is_srcnn915(const network *net)
{
    const layer *layers = net->layers;
    return net->reads_enlarged && net->layer_count == 3 && layers[0].kernel == 9 &&
           layers[0].outputs == FEATURES && layers[1].kernel == 1 && layers[1].outputs == MAPS &&
           layers[2].kernel == 5;
}

static void pack(packed_weights *packed, const layer layers[3])
{
    for (size_t feature = 0; feature < FEATURES; feature++) {
        const float *filter = &layers[0].weights[feature * 81];
        memcpy(packed->features[feature].filter, filter, sizeof packed->features[0].filter);
        packed->leftovers[feature].last_tap = filter[80];
        packed->leftovers[feature].bias = layers[0].biases[feature];
        for (size_t map = 0; map < MAPS; map++)
            packed->features[feature].into_maps[map] = layers[1].weights[map * FEATURES + feature];
    }
    for (size_t map = 0; map < MAPS; map++) {
        const float *filter = &layers[2].weights[map * 25];
        memcpy(packed->map_filters[map], filter, sizeof packed->map_filters[0]);
        packed->leftovers[FEATURES + map].last_tap = filter[24];
        packed->leftovers[FEATURES + map].bias = layers[1].biases[map];
    }
}

static bool load(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error)
{
    packed_weights packed;
    pack(&packed, net->layers);
    self->weights[0] = storage_with(&packed, sizeof packed);

    /* Whole groups. So few rows keep a laptop's GPU well inside its watchdog's time, and cut a band
     * in at least two, so that transfers overlap kernels. */
    int rows = owner->context->storage_block_size >= 1 << 27 ? 18 : 6;
    self->base.limits = (tile_limits){128 * SIDE - LAST_LOSS, rows * SIDE - LAST_LOSS, 1};
    self->finish_bias = net->layers[2].biases[0];
    recipe_define(&self->finish, "GROUP", GROUP);

    shader_recipe recipe = {.file = "srcnn915.comp"};
    recipe_define(&recipe, "GROUP", GROUP);
    return shader_get(owner->shaders, &recipe, &self->shaders[0], error);
}

static plane_layout lay_out(const tile *part)
{
    rect maps = tile_layer_output(part, 0);
    int across = divide_up(maps.width, SIDE), down = divide_up(maps.height, SIDE);
    plane_layout layout = {.width = across * SIDE + FIRST_LOSS, .height = down * SIDE + FIRST_LOSS};
    layout.bytes[0] = sizeof(float) * layout.width * layout.height;
    layout.bytes[1] = sizeof(float) * across * down * (SIDE + LAST_LOSS) * (SIDE + LAST_LOSS);
    return layout;
}

static GLuint run(const compute_program *self, const tile *part, const GLuint working[2])
{
    plane_layout plane = lay_out(part);
    glUseProgram(self->shaders[0]);
    set_pair(self->shaders[0], "plane_size", plane.width, plane.height);
    bind_storage(BIND_INPUT, working[0]);
    bind_storage(BIND_OUTPUT, working[1]);
    bind_storage(BIND_WEIGHTS, self->weights[0]);
    dispatch(plane.width / SIDE, plane.height / SIDE, 1);
    return working[1];
}

const layer_runner fused_srcnn915 = {load, lay_out, run};
