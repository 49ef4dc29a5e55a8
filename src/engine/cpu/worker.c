/* The steps are fused: in each round every one of them makes its next row, or its next two, and
 * keeps only the few that its readers still need. So the maps stay in the cache. */
#include "engine/cpu/worker.h"

#include "base/numbers.h"

#include <string.h>

enum { LINE_FLOATS = 16 };

/* The latest rows that a step has made. */
typedef struct ring {
    float *samples;
    int width;
    rect inside;
} ring;

typedef struct tile_run {
    const kernel *code;
    const packed_network *net;
    const tile_ends *ends;
    size_t pitch;
    ring *rings; /* one for each step */
    const float **tap_rows;
    float *pair_scratch;
} tile_run;

static float *ring_row(const tile_run *run, int index, int y, int channel)
{
    const packed_step *maker = &run->net->steps[index];
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring holds at least one row
    int row = y % maker->ring_depth * maker->ring_channels + channel;
    return run->rings[index].samples + row * run->pitch;
}

/* Where row `y` of a step finds the first tap of its first pixel. */
static const float *operand_row(const tile_run *run, const step *reader, int which, int y)
{
    int index = reader->node.operands[which];
    int offset = operand_offset(reader, &run->net->steps[index].step);
    return ring_row(run, index, y + offset, 0) + offset;
}

static int most_taps(const packed_network *net)
{
    int most = 1;
    for (int i = 0; i < net->count; i++)
        for (int j = 0; j < net->steps[i].call_count; j++)
            most = max_int(most, net->steps[i].calls[j].tap_count);
    return most;
}

/* An odd number of cache lines, or the rows would all compete for the same cache sets. */
static size_t pitch_for(const packed_network *net, const tile *part)
{
    int width = tile_cells(part, net->cell, net->steps[0].step.margin).width;
    for (int i = 1; i < net->count; i++) {
        int written = tile_cells(part, net->cell, net->steps[i].step.margin).width;
        width = max_int(width, round_up(written, PAIR_SPAN));
    }
    return (size_t)(divide_up(width, LINE_FLOATS) | 1) * LINE_FLOATS;
}

static bool lay_out(tile_run *run, worker *self, const tile *part, srcnn_error *error)
{
    const packed_network *net = run->net;
    run->pitch = pitch_for(net, part);
    size_t floats = LINE_FLOATS + run->pitch * ring_floats(net) +
                    pair_scratch_floats(MAX_CHANNELS, MAX_CHANNELS / KERNEL_BLOCK);
    float *next = buffer_scratch(&self->maps, floats * sizeof(float), error);
    run->rings = buffer_scratch(&self->rings, net->count * sizeof(ring), error);
    run->tap_rows = buffer_scratch(&self->tap_rows, most_taps(net) * sizeof(float *), error);
    if (!next || !run->rings || !run->tap_rows)
        return false;

    next += LINE_FLOATS - (uintptr_t)next / sizeof(float) % LINE_FLOATS;
    for (int i = 0; i < net->count; i++) {
        const packed_step *maker = &net->steps[i];
        run->rings[i] = (ring){.samples = next,
                               .width = tile_cells(part, net->cell, maker->step.margin).width,
                               .inside = tile_inside(part, maker->step.margin)};
        next += run->pitch * maker->ring_depth * maker->ring_channels;
    }
    run->pair_scratch = next; /* last, so that a row's overrun always has somewhere to read */
    return true;
}

static void convolve_row(const tile_run *run, int index, int y)
{
    const packed_step *packed = &run->net->steps[index];
    const float *window[MAX_KERNEL];
    for (int i = 0; i < packed->step.node.kernel; i++)
        window[i] = operand_row(run, &packed->step, 0, y + i);
    for (int phase = 0; phase < packed->call_count; phase++) {
        const call *sums = &packed->calls[phase];
        for (int i = 0; i < sums->tap_count; i++) {
            tap at = sums->taps[i];
            run->tap_rows[i] = window[at.y] + at.channel * run->pitch + at.x;
        }
        run->code->run(
            &(kernel_call){.taps = run->tap_rows,
                           .tap_count = sums->tap_count,
                           .weights = sums->weights,
                           .block_count = block_count(packed),
                           .relu = is_relu(&packed->step.node.ending),
                           .width = run->rings[index].width,
                           .rows = ring_row(run, index, y, phase * padded_channels(packed)),
                           .pitch = run->pitch});
    }
}

static void convolve_pair(const tile_run *run, int index, int y)
{
    const packed_step *packed = &run->net->steps[index];
    pair_call pair = {.channels = packed->step.node.inputs,
                      .block_count = block_count(packed),
                      .relu = is_relu(&packed->step.node.ending),
                      .width = run->rings[index].width,
                      .outputs = {ring_row(run, index, y, 0), ring_row(run, index, y + 1, 0)},
                      .pitch = run->pitch,
                      .tap_scratch = run->tap_rows,
                      .scratch = run->pair_scratch};
    for (int i = 0; i < COUNT_OF(pair.inputs); i++)
        pair.inputs[i] = operand_row(run, &packed->step, 0, y + i);
    for (int line = 0; line < COUNT_OF(pair.weights); line++)
        pair.weights[line] = packed->calls[line].weights;
    run->code->run_pair(&pair);
}

static void combine_row(const tile_run *run, int index, int y)
{
    const step *current = &run->net->steps[index].step;
    const node *work = &current->node;
    const float *first = operand_row(run, current, 0, y);
    const float *second = work->operand_count == 2 ? operand_row(run, current, 1, y) : NULL;
    float *row = ring_row(run, index, y, 0);
    for (int c = 0; c < work->outputs; c++) {
        combination rows = {.op = work->op,
                            .first = first + c * run->pitch,
                            .row = row + c * run->pitch,
                            .width = run->rings[index].width};
        if (second)
            rows.second = second + c * run->pitch;
        else
            rows.constant = work->constants[c];
        run->code->combine_rows(&rows);
    }
}

/* A convolution has applied ReLU already. */
static void apply_ending(const tile_run *run, int index, int y)
{
    const packed_step *packed = &run->net->steps[index];
    const node *work = &packed->step.node;
    if (is_linear(&work->ending) || (work->op == CONVOLVE && is_relu(&work->ending)))
        return;
    for (int phase = 0; phase < run->net->phases; phase++)
        for (int c = 0; c < work->outputs; c++)
            run->code->end_row(&work->ending, c,
                               ring_row(run, index, y, phase * padded_channels(packed) + c),
                               run->rings[index].width);
}

static void zero_outside(const tile_run *run, int index, int y)
{
    const ring *rows = &run->rings[index];
    rect inside = rows->inside;
    bool crosses = y >= inside.y && y < inside.y + inside.height;
    int left = crosses ? inside.x : 0, right = crosses ? inside.x + inside.width : 0;
    for (int c = 0; right - left < rows->width && c < run->net->steps[index].ring_channels; c++) {
        float *row = ring_row(run, index, y, c);
        memset(row, 0, left * sizeof(float));
        memset(row + right, 0, (rows->width - right) * sizeof(float));
    }
}

/* Beyond a zero border, a value is either zeroed or never used. */
static bool lies_beyond_border(const tile_run *run, int index, int first)
{
    rect inside = run->rings[index].inside;
    return run->net->zero_border &&
           (first + run->net->round_rows <= inside.y || first >= inside.y + inside.height);
}

static void compute_rows(const tile_run *run, int index, int first)
{
    const step *current = &run->net->steps[index].step;
    if (current->method == WINOGRAD)
        convolve_pair(run, index, first);
    for (int y = first; y < first + run->net->round_rows; y++) {
        if (current->node.op == TAKE_INPUT)
            ends_take_input(run->ends, y, (map_row){ring_row(run, index, y, 0), run->pitch});
        else if (current->node.op != CONVOLVE)
            combine_row(run, index, y);
        else if (current->method != WINOGRAD)
            convolve_row(run, index, y);
        apply_ending(run, index, y);
    }
}

static void make_rows(const tile_run *run, int index, int first)
{
    if (!lies_beyond_border(run, index, first))
        compute_rows(run, index, first);
    if (run->net->steps[index].step.zeroed)
        for (int y = first; y < first + run->net->round_rows; y++)
            zero_outside(run, index, y);
}

bool worker_run_tile(worker *self, const kernel *code, const packed_network *net, const tile *part,
                     srcnn_error *error)
{
    tile_run run = {.code = code, .net = net, .ends = &self->ends};
    int reach = net->steps[0].step.margin, last = net->count - 1;
    if (!lay_out(&run, self, part, error) ||
        !ends_start(&self->ends, part, net->cell, reach, error))
        return false;

    /* Folded, each pixel of a cell is the first channel of a phase. */
    size_t output_pitch = run.pitch * (net->phases > 1 ? padded_channels(&net->steps[last]) : 1);
    int height = part->output.height / net->cell;
    /* A step is its margin ahead of the output, and counts its rows from a margin above. An odd
     * last row is half of a pair, whose other half is dropped. */
    for (int y = -2 * reach; y < height; y += net->round_rows) {
        for (int i = 0; i < net->count; i++)
            if (y + 2 * net->steps[i].step.margin >= 0)
                make_rows(&run, i, y + 2 * net->steps[i].step.margin);
        for (int row = max_int(y, 0); row < min_int(y + net->round_rows, height); row++)
            ends_finish(run.ends, row, (map_row){ring_row(&run, last, row, 0), output_pitch});
    }
    return true;
}

void worker_free(worker *self)
{
    ends_free(&self->ends);
    buffer_free(&self->rings);
    buffer_free(&self->maps);
    buffer_free(&self->tap_rows);
}
