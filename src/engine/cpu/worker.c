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
    const float **tap_rows;
    size_t pitch;
    ring rings[MAX_STEPS + 1]; /* step i reads ring i, and writes ring i + 1 */
} tile_run;

static float *ring_row(const tile_run *run, const ring *rows, int y, int channel)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring holds at least one row
    return rows->values + (size_t)(y % rows->depth * rows->channels + channel) * run->pitch;
}

static bool lay_out(tile_run *run, worker *self, const step_list *list, int width,
                    srcnn_error *error)
{
    /* An odd number of cache lines, or the rows would all compete for the same cache sets. */
    int lines = divide_up(round_up(width, KERNEL_SPAN) + MAX_KERNEL, LINE_FLOATS) | 1;
    run->pitch = (size_t)lines * LINE_FLOATS;

    size_t floats = LINE_FLOATS;
    int most_taps = 0;
    for (int i = 0; i <= list->count; i++) {
        ring *rows = &run->rings[i];
        *rows = (ring){.depth = i < list->count ? list->steps[i].window : 1,
                       .channels = i > 0 ? list->steps[i - 1].block_count * KERNEL_BLOCK : 1};
        floats += run->pitch * rows->depth * rows->channels;
        most_taps = max_int(most_taps, i < list->count ? list->steps[i].tap_count : 0);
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
    return true;
}

static void run_step(const tile_run *run, const step *current, const ring *in, ring *out, int width)
{
    const float *window[MAX_KERNEL];
    for (int y = 0; y < current->window; y++)
        window[y] = ring_row(run, in, out->made + y, 0);
    for (int i = 0; i < current->tap_count; i++) {
        tap at = current->taps[i];
        run->tap_rows[i] = window[at.y] + at.channel * run->pitch + at.x;
    }
    run->code->run(&(kernel_call){.taps = run->tap_rows,
                                  .tap_count = current->tap_count,
                                  .weights = current->weights,
                                  .block_count = current->block_count,
                                  .relu = current->relu,
                                  .width = width,
                                  .rows = ring_row(run, out, out->made++, 0),
                                  .pitch = run->pitch});
}

/* Takes a new row of luma as far as it will go. Returns whether a row came out at the end. */
static bool run_steps(tile_run *run, const step_list *list, int width)
{
    for (int i = 0; i < list->count; i++) {
        const step *current = &list->steps[i];
        if (run->rings[i].made < current->window)
            return false;
        width -= current->window - 1;
        run_step(run, current, &run->rings[i], &run->rings[i + 1], width);
    }
    return true;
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

/* Writes the result rows that the newest row of the last ring covers. */
static void finish_cells(const worker *self, const tile_run *run, const ring *last,
                         const network *net, const srcnn_image *result)
{
    float *pixels = (float *)self->pixels.data;
    int cell = network_cell(net), count = result->width / cell, row = last->made - 1;
    for (int dy = 0; dy < cell; dy++) {
        resampler_row(&self->colour, row * cell + dy, pixels);
        for (int dx = 0; dx < cell; dx++) {
            const float *values = ring_row(run, last, row, dy * cell + dx);
            if (result->channels == 1)
                change_luma(pixels + dx, 1, cell, count, values, net->yields_luma);
            else
                change_luma(pixels + (size_t)dx * 3, 3, cell, count, values, net->yields_luma);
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
    const network *net = part->network;
    tile_run run = {.code = code};
    const srcnn_image *source = &part->source;
    int luma_scale = net->scale / network_cell(net);
    size_t row_size = (size_t)part->output.width * source->channels * sizeof(float);
    if (!lay_out(&run, self, list, part->input.width, error) ||
        !buffer_scratch(&self->pixels, row_size, error) ||
        !start_enlarging(&self->luma, source, LUMA_ONLY, luma_scale, part->input, error) ||
        !start_enlarging(&self->colour, source, ALL_CHANNELS, net->scale, part->output, error))
        return false;

    for (int y = 0; y < part->input.height; y++) {
        resampler_row(&self->luma, y, ring_row(&run, &run.rings[0], run.rings[0].made++, 0));
        if (run_steps(&run, list, part->input.width))
            finish_cells(self, &run, &run.rings[list->count], net, &part->result);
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
