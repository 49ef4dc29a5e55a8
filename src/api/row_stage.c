#include "api/row_stage.h"

#include "base/numbers.h"

enum { ROWS_PER_TASK = 8 };

void row_stage_load(const row_stage *self, int input, int y, float *row)
{
    const srcnn_image *view = &self->views[input];
    image_load(view, 0, y - self->view_rows[input], view->width, row);
}

static bool make_rows(void *context, int task, int thread, srcnn_error *error)
{
    (void)error;
    const row_stage *self = context;
    float *row = (float *)self->scratch.data + 2 * self->row_floats * thread;
    int end = min_int((task + 1) * ROWS_PER_TASK, self->target.count);
    for (int y = task * ROWS_PER_TASK; y < end; y++) {
        self->make(self, self->target.first + y, row, row + self->row_floats);
        image_store(&self->result, 0, y, self->result.width, row);
    }
    return true;
}

static span rows_needed(const row_stage *self, int input, span rows)
{
    if (self->rows_needed)
        return self->rows_needed(self, input, rows);
    int first = max_int(0, rows.first - self->reach);
    int end = min_int(self->base.picture.height, rows.first + rows.count + self->reach);
    return (span){first, end - first};
}

static bool fill(stage *base, int first_row, const srcnn_image *rows, srcnn_error *error)
{
    row_stage *self = (row_stage *)base;
    self->target = (span){first_row, rows->height};
    self->result = *rows;
    int widest = rows->width;
    for (int i = 0; i < MAX_STAGE_INPUTS && base->inputs[i].from; i++) {
        span needed = rows_needed(self, i, self->target);
        self->view_rows[i] = needed.first;
        if (!window_rows(&base->inputs[i], needed, &self->views[i], error))
            return false;
        widest = max_int(widest, self->views[i].width);
    }
    self->row_floats = (size_t)4 * widest;
    size_t size = 2 * self->row_floats * sizeof(float) * pool_size(self->threads);
    return buffer_scratch(&self->scratch, size, error) &&
           pool_run(self->threads, divide_up(rows->height, ROWS_PER_TASK), make_rows, self, error);
}

static void release(stage *base)
{
    buffer_free(&((row_stage *)base)->scratch);
}

row_stage *row_stage_add(chain *owner, stage *input, int channels, row_maker *make)
{
    row_stage *self = chain_add(owner, sizeof *self, input);
    if (self) {
        self->base.picture.channels = channels;
        self->base.fill = fill;
        self->base.release = release;
        self->make = make;
        self->threads = owner->upscaler->threads;
    }
    return self;
}
