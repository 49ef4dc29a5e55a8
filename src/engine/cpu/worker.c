/* The layers are fused: each row of luma passes through all of them before the next is made, and
 * a step keeps only the few rows that its successor still needs. So the maps stay in the cache. */
#include "engine/cpu/worker.h"

#include "base/numbers.h"

enum { LINE_FLOATS = 16 };

/* The latest rows that a step has made. */
typedef struct ring {
    float *values;
    int depth, channels;
    int made;
} ring;

typedef struct tile_run {
    const kernel *code;
    const step_list *list;
    const float **tap_rows;
    float *pair_scratch;
    size_t pitch;
    ring rings[MAX_STEPS + 1]; /* step i reads ring i, and writes ring i + 1 */
} tile_run;

static float *ring_row(const tile_run *run, const ring *rows, int y, int channel)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring holds at least one row
    return rows->values + (size_t)(y % rows->depth * rows->channels + channel) * run->pitch;
}

static int rows_read(const step *self)
{
    return self->window + self->paired;
}

static bool lay_out(tile_run *run, worker *self, int width, srcnn_error *error)
{
    /* An odd number of cache lines, or the rows would all compete for the same cache sets. */
    int lines = (round_up(width, PAIR_SPAN) + KERNEL_OVERRUN) / LINE_FLOATS | 1;
    run->pitch = (size_t)lines * LINE_FLOATS;

    const step_list *list = run->list;
    size_t floats = LINE_FLOATS + pair_scratch_floats(MAX_CHANNELS, MAX_CHANNELS / KERNEL_BLOCK);
    int most_taps = 0;
    bool in_pairs = false; /* from the first paired step on, rows arrive two at a time */
    for (int i = 0; i <= list->count; i++) {
        const step *reader = i < list->count ? &list->steps[i] : &(step){.window = 1};
        ring *rows = &run->rings[i];
        *rows = (ring){.depth = rows_read(reader) + in_pairs,
                       .channels = i > 0 ? step_channels(&list->steps[i - 1]) : 1};
        floats += run->pitch * rows->depth * rows->channels;
        in_pairs |= reader->paired;
        for (int c = 0; c < reader->call_count; c++)
            most_taps = max_int(most_taps, reader->calls[c].tap_count);
    }
    float *next = buffer_scratch(&self->maps, floats * sizeof(float), error);
    run->tap_rows = buffer_scratch(&self->tap_rows, most_taps * sizeof(float *), error);
    if (!next || !run->tap_rows)
        return false;
    next += LINE_FLOATS - (uintptr_t)next / sizeof(float) % LINE_FLOATS;
    for (int i = 0; i <= list->count; i++) {
        run->rings[i].values = next;
        next += run->pitch * run->rings[i].depth * run->rings[i].channels;
    }
    run->pair_scratch = next;
    return true;
}

static void make_row(const tile_run *run, const step *current, const ring *in, ring *out, int width)
{
    const float *window[MAX_KERNEL];
    for (int y = 0; y < current->window; y++)
        window[y] = ring_row(run, in, out->made + y, 0);
    for (int c = 0; c < current->call_count; c++) {
        const call *sums = &current->calls[c];
        for (int i = 0; i < sums->tap_count; i++) {
            tap at = sums->taps[i];
            run->tap_rows[i] = window[at.y] + at.channel * run->pitch + at.x;
        }
        run->code->run(&(kernel_call){
            .taps = run->tap_rows,
            .tap_count = sums->tap_count,
            .weights = sums->weights,
            .block_count = current->block_count,
            .relu = current->relu,
            .width = width,
            .rows = ring_row(run, out, out->made, c * current->block_count * KERNEL_BLOCK),
            .pitch = run->pitch});
    }
    out->made++;
}

static void make_pair(const tile_run *run, const step *current, const ring *in, ring *out,
                      int width)
{
    pair_call pair = {
        .channels = current->calls[0].tap_count,
        .block_count = current->block_count,
        .relu = current->relu,
        .width = width,
        .outputs = {ring_row(run, out, out->made, 0), ring_row(run, out, out->made + 1, 0)},
        .pitch = run->pitch,
        .tap_scratch = run->tap_rows,
        .scratch = run->pair_scratch};
    for (int y = 0; y < COUNT_OF(pair.inputs); y++)
        pair.inputs[y] = ring_row(run, in, out->made + y, 0);
    for (int line = 0; line < COUNT_OF(pair.weights); line++)
        pair.weights[line] = current->calls[line].weights;
    run->code->run_pair(&pair);
    out->made += 2;
}

/* Takes a new row of luma as far as it will go. */
static void run_steps(tile_run *run, int width)
{
    for (int i = 0; i < run->list->count; i++) {
        const step *current = &run->list->steps[i];
        ring *in = &run->rings[i], *out = in + 1;
        width -= current->window - 1;
        while (in->made >= out->made + rows_read(current))
            (current->paired ? make_pair : make_row)(run, current, in, out, width);
    }
}

static inline void change_luma(float *restrict pixels, int channels, int cell, int count,
                               const float *restrict values, bool values_are_luma)
{
    for (int i = 0; i < count; i++, pixels += (size_t)cell * channels) {
        float change = values_are_luma ? values[i] - luma_of(pixels, channels) : values[i];
        for (int c = 0; c < channels; c++)
            pixels[c] += change;
    }
}

/* Writes the result rows that a row of the last ring covers. */
static void finish_cells(const worker *self, const tile_run *run, int row, const tile *part)
{
    const srcnn_image *result = &part->result;
    const step_list *list = run->list;
    float *pixels = (float *)self->pixels.data;
    int cell = list->cell, count = result->width / cell;
    bool is_luma = part->network->yields_luma;
    for (int dy = 0; dy < cell; dy++) {
        resampler_row(&self->colour, row * cell + dy, pixels);
        for (int dx = 0; dx < cell; dx++) {
            const float *values =
                ring_row(run, &run->rings[list->count], row, (dy * cell + dx) * list->cell_spacing);
            if (result->channels == 1)
                change_luma(pixels + dx, 1, cell, count, values, is_luma);
            else
                change_luma(pixels + (size_t)dx * 3, 3, cell, count, values, is_luma);
        }
        image_store(result, 0, row * cell + dy, result->width, pixels);
    }
}

static bool start_enlarging(resampler *bicubic, const srcnn_image *source, resampled what,
                            int scale, rect area, srcnn_error *error)
{
    axis across = {.step = 1.0 / scale, .size = source->width * scale};
    axis down = {.step = 1.0 / scale, .size = source->height * scale};
    return resampler_start(bicubic, source, what, across, down, area, error);
}

bool worker_run_tile(worker *self, const kernel *code, const step_list *list, const tile *part,
                     srcnn_error *error)
{
    tile_run run = {.code = code, .list = list};
    const srcnn_image *source = &part->source;
    int scale = part->network->scale;
    rect input = tile_input(part, list->cell, steps_reach(list, 0));
    size_t row_size = (size_t)part->output.width * source->channels * sizeof(float);
    if (!lay_out(&run, self, input.width, error) ||
        !buffer_scratch(&self->pixels, row_size, error) ||
        !start_enlarging(&self->luma, source, LUMA_ONLY, scale / list->cell, input, error) ||
        !start_enlarging(&self->colour, source, ALL_CHANNELS, scale, part->output, error))
        return false;

    /* An odd last row is half of a pair, whose other half gets a repeated row and is dropped. */
    ring *first = &run.rings[0], *last = &run.rings[list->count];
    for (int finished = 0, rows = part->output.height / list->cell; finished < rows;) {
        resampler_row(&self->luma, min_int(first->made, input.height - 1),
                      ring_row(&run, first, first->made, 0));
        first->made++;
        run_steps(&run, input.width);
        while (finished < min_int(last->made, rows))
            finish_cells(self, &run, finished++, part);
    }
    return true;
}

void worker_free(worker *self)
{
    resampler_free(&self->luma);
    resampler_free(&self->colour);
    buffer_free(&self->maps);
    buffer_free(&self->tap_rows);
    buffer_free(&self->pixels);
}
