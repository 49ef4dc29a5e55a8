/* Any network, at one dispatch for each layer: see shaders/convolve.comp. */
#include "engine/gl/dispatch.h"
#include "engine/gl/weights.h"

#include <math.h>

/* The fastest shape tried on an H200. More rows or targets leave too few threads in flight. */
enum { ROWS = 4, MOST_TARGETS = 2, GROUP_WIDTH = 32, GROUP_DEPTH = 16 };
enum { SHARED_BYTES = 32768 }; /* what OpenGL promises */

static int block_count(const layer *conv)
{
    return divide_up(planes_of(conv->outputs), MOST_TARGETS);
}

static shader_recipe recipe_for(const layer_block *block)
{
    shader_recipe recipe = {.file = "convolve.comp"};
    recipe_define(&recipe, "KERNEL", block->conv->kernel);
    recipe_define(&recipe, "READS_LUMA", block->reads_luma);
    recipe_define(&recipe, "PAIRED", block->paired);
    recipe_define(&recipe, "STAGED", layer_block_bytes(block) <= SHARED_BYTES);
    recipe_define(&recipe, "INPUT_PLANES", block->inputs.count);
    recipe_define(&recipe, "TARGETS", block->targets.count);
    recipe_define(&recipe, "ROWS", ROWS);
    recipe_define(&recipe, "GROUP_WIDTH", GROUP_WIDTH);
    recipe_define(&recipe, "GROUP_DEPTH", GROUP_DEPTH);
    return recipe;
}

static bool load_layer(compute_program *self, const technique *owner, const network *net, int index,
                       srcnn_error *error)
{
    const layer *conv = &net->layers[index];
    int targets = divide_up(planes_of(conv->outputs), block_count(conv));
    layer_block block = {conv, .reads_luma = index == 0, .paired = pairing_pays(conv),
                         .inputs = {0, planes_of(conv->inputs)}};
    buffer packed = {0};
    bool done = true;
    for (int i = 0; done && i < block_count(conv); i++) {
        block.targets = (span){i * targets, targets};
        done = layer_block_pack(&block, &packed, error);
    }
    self->weights[index] = storage_with(packed.data, packed.size);
    buffer_free(&packed);
    shader_recipe recipe = recipe_for(&block);
    return done && shader_get(owner->shaders, &recipe, &self->shaders[index], error);
}

/* As large as a working buffer allows, and as a slow GPU takes through one layer well within its
 * watchdog's time. Twice as wide as high, like the bands. */
static tile_limits limits_for(const network *net, const gl_context *context)
{
    const double most_bytes = fmin((double)context->storage_block_size, 1 << 28);
    const double most_multiply_adds = 4e10;
    int cell = network_cell(net), margins = 2 * plan_margin(net) * net->scale / cell;
    double pixels = most_bytes / VEC4_BYTES / max_int(planes_of(network_widest(net)), cell * cell);
    for (int i = 0; i < net->layer_count; i++)
        pixels = fmin(pixels, most_multiply_adds / (double)layer_weight_count(&net->layers[i]));
    int height = (int)sqrt(pixels / 2);
    /* For a heavy network, another tile's margin costs more than its overlap saves. */
    bool heavy = network_multiply_adds(net) > 2e4 * cell * cell;
    return (tile_limits){max_int(2 * height - margins, 16) * cell,
                         max_int(height - margins, 16) * cell, heavy ? 1 : TILES_IN_FLIGHT};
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
        set_int(shader, "output_planes", planes_of(conv->outputs));
        set_int(shader, "relu", i < net->layer_count - 1);
        bind_storage(BIND_INPUT, working[i % 2]);
        bind_storage(BIND_OUTPUT, working[(i + 1) % 2]);
        bind_storage(BIND_WEIGHTS, self->weights[i]);
        dispatch(block_count(conv), divide_up(area.width, GROUP_WIDTH),
                 divide_up(area.height, GROUP_DEPTH * ROWS));
        glFlush(); /* a submission apiece, for the watchdog */
    }
    return working[net->layer_count % 2];
}

const layer_runner layer_by_layer = {load, lay_out, run};
