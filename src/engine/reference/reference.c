/* SRCNN in plain loops. Read this to learn the algorithm; the other engines must agree with it. */
#include "engine/reference/reference.h"

#include "base/numbers.h"
#include "base/system.h"
#include "engine/engine.h"

#include <math.h>
#include <stdlib.h>

/* A plane of values for each channel. */
typedef struct maps {
    int width, height, channels;
    double *values;
} maps;

static double *value_at(const maps *self, int channel, int x, int y)
{
    return &self->values[((size_t)channel * self->height + y) * self->width + x];
}

static maps maps_create(int width, int height, int channels, srcnn_error *error)
{
    size_t count = (size_t)width * height * channels;
    return (maps){width, height, channels, allocate(count, sizeof(double), error)};
}

/* Pixel (x, y) of the source enlarged by `scale`. Beyond its edges, the edge pixels repeat. */
static void bicubic(const srcnn_image *source, int scale, int x, int y, float colour[3])
{
    double centre_x = (clamp_int(x, 0, source->width * scale - 1) + 0.5) / scale - 0.5;
    double centre_y = (clamp_int(y, 0, source->height * scale - 1) + 0.5) / scale - 0.5;
    int left = (int)floor(centre_x) - 1, top = (int)floor(centre_y) - 1;
    double sums[3] = {0};
    for (int row = top; row < top + 4; row++) {
        for (int column = left; column < left + 4; column++) {
            float pixel[3] = {0};
            image_load(source, clamp_int(column, 0, source->width - 1),
                       clamp_int(row, 0, source->height - 1), 1, pixel);
            for (int c = 0; c < 3; c++)
                sums[c] += keys_cubic(column - centre_x) * keys_cubic(row - centre_y) * pixel[c];
        }
    }
    for (int c = 0; c < 3; c++)
        colour[c] = (float)sums[c];
}

static maps input_luma(const tile *part, srcnn_error *error)
{
    const network *net = part->network;
    maps luma = maps_create(part->input.width, part->input.height, 1, error);
    int scale = net->reads_enlarged ? net->scale : 1;
    for (int y = 0; luma.values && y < luma.height; y++) {
        for (int x = 0; x < luma.width; x++) {
            float colour[3];
            bicubic(&part->source, scale, part->input.x + x, part->input.y + y, colour);
            *value_at(&luma, 0, x, y) = luma_of(colour, part->source.channels);
        }
    }
    return luma;
}

static double correlate(const layer *conv, const maps *in, int output, int x, int y)
{
    double sum = conv->biases[output];
    for (int input = 0; input < conv->inputs; input++)
        for (int dy = 0; dy < conv->kernel; dy++)
            for (int dx = 0; dx < conv->kernel; dx++)
                sum += layer_weight(conv, output, input, dy, dx) *
                       *value_at(in, input, x + dx, y + dy);
    return sum;
}

/* No layer pads, so each one's maps are smaller than the last's. */
static maps apply_layer(const layer *conv, bool relu, const maps *in, srcnn_error *error)
{
    int lost = conv->kernel - 1;
    maps out = maps_create(in->width - lost, in->height - lost, conv->outputs, error);
    for (int output = 0; out.values && output < out.channels; output++) {
        for (int y = 0; y < out.height; y++) {
            for (int x = 0; x < out.width; x++) {
                double sum = correlate(conv, in, output, x, y);
                *value_at(&out, output, x, y) = relu && sum < 0 ? 0 : sum;
            }
        }
    }
    return out;
}

/* U and V stay bicubic, so going back from YUV just adds the change in Y to R, G and B. */
static void finish(const tile *part, const maps *last)
{
    const network *net = part->network;
    int cell = network_cell(net);
    for (int y = 0; y < part->output.height; y++) {
        for (int x = 0; x < part->output.width; x++) {
            float colour[3];
            bicubic(&part->source, net->scale, part->output.x + x, part->output.y + y, colour);
            double change = *value_at(last, y % cell * cell + x % cell, x / cell, y / cell);
            if (net->yields_luma)
                change -= luma_of(colour, part->source.channels);
            for (int c = 0; c < 3; c++)
                colour[c] += (float)change;
            image_store(&part->result, x, y, 1, colour);
        }
    }
}

bool reference_run_tile(const tile *part, srcnn_error *error)
{
    const network *net = part->network;
    maps current = input_luma(part, error);
    for (int i = 0; current.values && i < net->layer_count; i++) {
        maps next = apply_layer(&net->layers[i], i < net->layer_count - 1, &current, error);
        free(current.values);
        current = next;
    }
    if (!current.values)
        return false;
    finish(part, &current);
    free(current.values);
    return true;
}

/* ---- As an engine ---- */

typedef struct reference_engine {
    engine base;
    engine_host host;
} reference_engine;

static bool load(engine *self, const network *net, program **loaded, srcnn_error *error)
{
    (void)self;
    *loaded = allocate(1, sizeof **loaded, error);
    int side = 128 * network_cell(net);
    if (*loaded)
        (*loaded)->limits = (tile_limits){side, side, .wanted_count = 1};
    return *loaded != NULL;
}

static void unload(engine *self, program *loaded)
{
    (void)self;
    free(loaded);
}

static bool run_one(void *context, int index, int worker, srcnn_error *error)
{
    (void)worker;
    const plan *band = context;
    tile part = plan_tile(band, index);
    return reference_run_tile(&part, error);
}

static bool run(engine *self, const program *loaded, const plan *band, srcnn_error *error)
{
    (void)loaded;
    const engine_host *host = &((reference_engine *)self)->host;
    double start = clock_seconds();
    bool done = pool_run(host->threads, band->tile_count, run_one, (void *)band, error);
    host->timings->kernels += clock_seconds() - start;
    return done;
}

static void close_engine(engine *self)
{
    free(self);
}

engine *reference_engine_open(const engine_host *host, srcnn_error *error)
{
    reference_engine *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->base = (engine){SRCNN_BACKEND_REFERENCE, "plain loops", load, unload, run, close_engine};
    self->host = *host;
    return &self->base;
}
