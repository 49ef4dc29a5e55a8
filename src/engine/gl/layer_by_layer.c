/* Any network, at one dispatch for each layer: see shaders/convolve.comp. */
#include "engine/gl/dispatch.h"
#include "engine/gl/weights.h"

#include <math.h>

enum { LINES = 4, GROUP = 16 }; /* a thread's, and the threads along a group's side */
enum { SHARED_BYTES = 32768 };  /* what OpenGL promises */

static shader_recipe recipe_for(const layer_block *block)
{
    shader_recipe recipe = {.file = "convolve.comp"};
    recipe_define(&recipe, "KERNEL", block->conv->kernel);
    recipe_define(&recipe, "PAIRED", block->paired);
    recipe_define(&recipe, "STAGED", layer_block_bytes(block) <= SHARED_BYTES);
    recipe_define(&recipe, "INPUTS", block->inputs.count);
    recipe_define(&recipe, "GROUP", GROUP);
    return recipe;
}

static bool load_layer(compute_program *self, const technique *owner, const network *net, int index,
                       srcnn_error *error)
{
    const layer *conv = &net->layers[index];
    layer_block block = {conv, .scalar_inputs = true, .paired = pairing_pays(conv),
                         .inputs = {0, conv->inputs}};
    buffer packed = {0};
    bool done = true;
    for (int i = 0; done && i < planes_of(conv->outputs); i++) {
        block.targets = (span){i, 1};
        done = layer_block_pack(&block, &packed, error);
    }
    self->weights[index] = storage_with(packed.data, packed.size);
    buffer_free(&packed);
    shader_recipe recipe = recipe_for(&block);
    return done && shader_get(owner->shaders, &recipe, &self->shaders[index], error);
}

/* As large as a working buffer allows, and as a slow GPU takes through one layer well within its
 * watchdog's time. Twice as wide as high, like the bands. Smaller tiles would lose more to
 * their margins than they gain by overlapping transfers. */
static tile_limits limits_for(const network *net, const gl_context *context)
{
    const double most_bytes = fmin((double)context->storage_block_size, 1 << 28);
    const double most_multiply_adds = 4e10;
    int cell = network_cell(net), margins = 2 * plan_margin(net) * net->scale / cell;
    double pixels = most_bytes / sizeof(float) / max_int(network_widest(net) + 1, 4 * cell * cell);
    for (int i = 0; i < net->layer_count; i++)
        pixels = fmin(pixels, most_multiply_adds / (double)layer_weight_count(&net->layers[i]));
    int height = (int)sqrt(pixels / 2);
    return (tile_limits){max_int(2 * height - margins, 16) * cell,
                         max_int(height - margins, 16) * cell, 1};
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
    plane_layout layout = {.width = round_up(part->input.width, 4), .height = part->input.height};
    /* The last threads read on past their planes' end, for pixels that nobody uses. */
    size_t rows = (size_t)layout.height * network_widest(part->network) + LINES;
    layout.bytes[0] = layout.bytes[1] = sizeof(float) * (rows * layout.width + MAX_KERNEL + 1);
    return layout;
}

static GLuint run(const compute_program *self, const tile *part, const GLuint working[2])
{
    const network *net = part->network;
    plane_layout plane = lay_out(part);
    for (int i = 0; i < net->layer_count; i++) {
        const layer *conv = &net->layers[i];
        GLuint shader = self->shaders[i];
        rect area = tile_layer_output(part, i);
        glUseProgram(shader);
        set_pair(shader, "plane_size", plane.width / 4, plane.height);
        set_pair(shader, "output_size", divide_up(area.width, 4), area.height);
        set_int(shader, "output_count", conv->outputs);
        set_int(shader, "relu", i < net->layer_count - 1);
        bind_storage(BIND_INPUT, working[i % 2]);
        bind_storage(BIND_OUTPUT, working[(i + 1) % 2]);
        bind_storage(BIND_WEIGHTS, self->weights[i]);
        dispatch(planes_of(conv->outputs), divide_up(area.width, 4 * GROUP),
                 divide_up(area.height, GROUP * (pairing_pays(conv) ? 2 : LINES)));
        glFlush(); /* a submission apiece, for the watchdog */
    }
    return working[net->layer_count % 2];
}

const layer_runner layer_by_layer = {load, lay_out, run};
