/* Any network, at one dispatch for each layer: see shaders/convolve.comp. */
#include "engine/gl/dispatch.h"
#include "engine/gl/weights.h"

#include <math.h>

enum {
    ROWS = 8, /* of pixels for each thread */
    MOST_TARGETS = 2,
    GROUP_WIDTH = 32,
    GROUP_HEIGHT = 4 * ROWS,
};

static int block_count(const layer *conv)
{
    return divide_up(planes_of(conv->outputs), MOST_TARGETS);
}

static bool load_layer(compute_program *self, const technique *owner, const network *net, int index,
                       srcnn_error *error)
{
    const layer *conv = &net->layers[index];
    int targets = divide_up(planes_of(conv->outputs), block_count(conv));
    layer_block block = {conv, .reads_luma = index == 0, .inputs = {0, planes_of(conv->inputs)}};
    buffer packed = {0};
    bool done = true;
    for (int i = 0; done && i < block_count(conv); i++) {
        block.targets = (span){i * targets, targets};
        done = layer_block_pack(&block, &packed, error);
    }
    self->weights[index] = storage_with(packed.data, packed.size);
    buffer_free(&packed);

    shader_recipe recipe = {.file = "convolve.comp"};
    recipe_define(&recipe, "KERNEL", conv->kernel);
    recipe_define(&recipe, "READS_LUMA", block.reads_luma);
    recipe_define(&recipe, "TARGETS", targets);
    recipe_define(&recipe, "ROWS", ROWS);
    return done && shader_get(owner->shaders, &recipe, &self->shaders[index], error);
}

/* As large as a working buffer allows, and as a slow GPU finishes within its watchdog's time. */
static tile_limits limits_for(const network *net, const gl_context *context)
{
    const double most_bytes = fmin((double)context->storage_block_size, 1 << 28);
    const double most_multiply_adds = 2e11;
    int cell = network_cell(net);
    int pixel_size = VEC4_BYTES * max_int(planes_of(network_widest(net)), cell * cell);
    int fitting = (int)sqrt(most_bytes / pixel_size) - 2 * plan_margin(net) * net->scale / cell;
    int quick = (int)fmin(sqrt(most_multiply_adds / network_multiply_adds(net)), 4096);
    int side = min_int(fitting, quick) * cell;
    return (tile_limits){side, side, .wanted_count = TILES_IN_FLIGHT};
}

static bool load(compute_program *self, const technique *owner, const network *net,
                 srcnn_error *error)
{
    self->base.limits = limits_for(net, owner->context);
    for (int i = 0; i < net->layer_count; i++)
        if (!load_layer(self, owner, net, i, error))
            return false;
    return true;
}

static plane_layout lay_out(const tile *part)
{
    plane_layout layout = {.width = part->input.width, .height = part->input.height};
    size_t plane_bytes = (size_t)layout.width * layout.height * VEC4_BYTES;
    layout.bytes[0] = layout.bytes[1] = plane_bytes * planes_of(network_widest(part->network));
    return layout;
}

static GLuint run(const compute_program *self, const tile *part, const GLuint working[2])
{
    const network *net = part->network;
    for (int i = 0; i < net->layer_count; i++) {
        const layer *conv = &net->layers[i];
        GLuint shader = self->shaders[i];
        rect area = tile_layer_output(part, i);
        glUseProgram(shader);
        set_pair(shader, "plane_size", part->input.width, part->input.height);
        set_pair(shader, "output_size", area.width, area.height);
        set_int(shader, "input_planes", planes_of(conv->inputs));
        set_int(shader, "output_planes", planes_of(conv->outputs));
        set_int(shader, "relu", i < net->layer_count - 1);
        bind_storage(BIND_INPUT, working[i % 2]);
        bind_storage(BIND_OUTPUT, working[(i + 1) % 2]);
        bind_storage(BIND_WEIGHTS, self->weights[i]);
        dispatch(divide_up(area.width, GROUP_WIDTH), divide_up(area.height, GROUP_HEIGHT),
                 block_count(conv));
    }
    return working[net->layer_count % 2];
}

const layer_runner layer_by_layer = {load, lay_out, run};
