#include "api/row_stage.h"

#include "base/numbers.h"

static int wrapped(int position, int size)
{
    return (position % size + size) % size;
}

static span every_row(const row_stage *self, int input, span rows)
{
    (void)rows;
    return (span){0, self->base.inputs[input].from->picture.height};
}

static void make_row(const row_stage *self, int y, float *row,
                     float *spare) // NOLINT(*-non-const-parameter)
{
    (void)spare;
    const srcnn_image *source = &self->views[0];
    int width = self->base.picture.width;
    int source_y = wrapped(y + (int)self->down.origin, source->height);
    for (int x = 0, count; x < width; x += count) {
        int source_x = wrapped(x + (int)self->across.origin, source->width);
        count = min_int(source->width - source_x, width - x);
        image_load(source, source_x, source_y, count, row + (size_t)x * source->channels);
    }
}

stage *wrap_stage(chain *owner, stage *source, int margin_x, int margin_y)
{
    row_stage *self =
        source ? row_stage_add(owner, source, source->picture.channels, make_row) : NULL;
    if (!self)
        return NULL;
    self->base.picture.width += 2 * margin_x;
    self->base.picture.height += 2 * margin_y;
    self->across.origin = -margin_x;
    self->down.origin = -margin_y;
    self->rows_needed = every_row;
    return &self->base;
}
