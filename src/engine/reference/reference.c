/* Networks in plain loops. Read this to learn the arithmetic; other engines must agree with it. */
#include "engine/reference/reference.h"

#include "base/numbers.h"
#include "base/system.h"
#include "engine/engine.h"
#include "engine/schedule.h"

#include <stdlib.h>

/* A step's value: a map for each channel. */
typedef struct maps {
    rect area;
    double *samples;
} maps;

static double *sample_at(const maps *self, int channel, int x, int y)
{
    rect area = self->area;
    return &self->samples[((size_t)channel * area.height + y - area.y) * area.width + x - area.x];
}

/* Pixel (x, y) of the source enlarged by `scale`. Beyond its edges, the edge pixels repeat.
 * Grey comes as three equal colours. */
static void enlarge(const srcnn_image *source, filter_kind kind, int scale, int x, int y,
                    float colour[3])
{
    double centre_x = (clamp_int(x, 0, source->width * scale - 1) + 0.5) / scale - 0.5;
    double centre_y = (clamp_int(y, 0, source->height * scale - 1) + 0.5) / scale - 0.5;
    int left = (int)floor(centre_x) - 1, top = (int)floor(centre_y) - 1;
    double sums[3] = {0};
    for (int row = top; row < top + 4; row++) {
        for (int column = left; column < left + 4; column++) {
            float pixel[3];
            image_load(source, clamp_int(column, 0, source->width - 1),
                       clamp_int(row, 0, source->height - 1), 1, pixel);
            double weight =
                filter_weight(kind, column - centre_x) * filter_weight(kind, row - centre_y);
            for (int c = 0; c < 3; c++)
                sums[c] += weight * pixel[source->channels == 1 ? 0 : c];
        }
    }
    for (int c = 0; c < 3; c++)
        colour[c] = (float)sums[c];
}

static double take_input(const tile *part, int channel, int x, int y)
{
    const network *net = part->network;
    float colour[3];
    enlarge(&part->source, CUBIC_FILTER, net->reads_enlarged ? net->scale : 1, x, y, colour);
    return network_colours(net) == 1 ? luma_of(colour, part->source.channels) : colour[channel];
}

static double correlate(const node *conv, const maps *in, int output, int x, int y)
{
    int reach = conv->kernel / 2;
    double sum = conv->constants[output];
    for (int input = 0; input < conv->inputs; input++)
        for (int dy = 0; dy < conv->kernel; dy++)
            for (int dx = 0; dx < conv->kernel; dx++)
                sum += node_weight(conv, output, input, dy, dx) *
                       *sample_at(in, input, x + dx - reach, y + dy - reach);
    return sum;
}

static double compute(const tile *part, const node *work, const maps *values, int channel, int x,
                      int y)
{
    if (work->op == TAKE_INPUT)
        return take_input(part, channel, x, y);
    if (work->op == CONVOLVE)
        return correlate(work, &values[work->operands[0]], channel, x, y);
    double a = *sample_at(&values[work->operands[0]], channel, x, y);
    double b = work->operand_count == 2 ? *sample_at(&values[work->operands[1]], channel, x, y)
                                        : work->constants[channel];
    return work->op == ADD ? a + b : a * b;
}

/* What a zeroed step leaves out stays zero. */
static maps run_step(const tile *part, const step *next, const maps *values, srcnn_error *error)
{
    const node *work = &next->node;
    rect area = tile_area(part, next->margin);
    size_t count = (size_t)area.width * area.height * work->outputs;
    maps out = {.area = area, .samples = allocate(count, sizeof(double), error)};
    rect made =
        next->zeroed ? tile_inside(part, next->margin) : (rect){0, 0, area.width, area.height};
    int left = area.x + made.x, top = area.y + made.y;
    for (int channel = 0; out.samples && channel < work->outputs; channel++)
        for (int y = top; y < top + made.height; y++)
            for (int x = left; x < left + made.width; x++)
                *sample_at(&out, channel, x, y) = after_ending(
                    &work->ending, channel, compute(part, work, values, channel, x, y));
    return out;
}

static void finish_pixel(const tile *part, const maps *last, int x, int y, float colour[3])
{
    const network *net = part->network;
    int cell = network_cell(net), channels = part->source.channels;
    double outputs[3] = {0};
    for (int c = 0; c < network_colours(net); c++)
        outputs[c] =
            *sample_at(last, output_channel(cell, c, x % cell, y % cell), x / cell, y / cell);
    float base[3] = {0};
    if (net->base != NO_BASE)
        enlarge(&part->source, base_filter(net), net->scale, x, y, base);

    if (network_colours(net) == 3) {
        for (int c = 0; c < 3; c++)
            colour[c] = (float)(base[c] + outputs[c]);
        if (channels == 1)
            colour[0] = luma_of(colour, 3);
        return;
    }
    /* U and V stay bicubic, so going back from YUV just adds the change in Y to R, G and B. */
    enlarge(&part->source, CUBIC_FILTER, net->scale, x, y, colour);
    double change = outputs[0] + (luma_of(base, channels) - luma_of(colour, channels));
    for (int c = 0; c < 3; c++)
        colour[c] += (float)change;
}

static void finish(const tile *part, const maps *last)
{
    for (int y = 0; y < part->output.height; y++) {
        for (int x = 0; x < part->output.width; x++) {
            float colour[3];
            finish_pixel(part, last, part->output.x + x, part->output.y + y, colour);
            image_store(&part->result, x, y, 1, colour);
        }
    }
}

static bool run_steps(const tile *part, const schedule *order, maps *values, srcnn_error *error)
{
    for (int i = 0; i < order->count; i++) {
        values[i] = run_step(part, &order->steps[i], values, error);
        if (!values[i].samples)
            return false;
        for (int earlier = 0; earlier < i; earlier++) {
            if (order->steps[earlier].last_reader == i) {
                free(values[earlier].samples);
                values[earlier].samples = NULL;
            }
        }
    }
    finish(part, &values[order->count - 1]);
    return true;
}

bool reference_run_tile(const tile *part, srcnn_error *error)
{
    schedule order = {0};
    maps *values = NULL;
    if (schedule_make(&order, part->network, (rewrites){0}, error))
        values = allocate((size_t)order.count, sizeof *values, error);
    bool done = values && run_steps(part, &order, values, error);
    for (int i = 0; values && i < order.count; i++)
        free(values[i].samples);
    free(values);
    schedule_free(&order);
    return done;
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
        (*loaded)->limits = (tile_limits){.width = side, .height = side, .wanted_count = 1};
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
    self->base = (engine){.backend = SRCNN_BACKEND_REFERENCE,
                          .device = "plain loops",
                          .load = load,
                          .unload = unload,
                          .run = run,
                          .close = close_engine};
    self->host = *host;
    return &self->base;
}
