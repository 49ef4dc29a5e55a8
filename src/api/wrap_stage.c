#include "api/row_stage.h"

#include "base/numbers.h"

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
    int source_y = modulo(y + (int)self->down.origin, source->height);
    for (int x = 0, count; x < width; x += count) {
        int source_x = modulo(x + (int)self->across.origin, source->width);
        count = min_int(source->width - source_x, width - x);
        image_load(source, source_x, source_y, count, row + (size_t)x * source->channels);
    }
}

stage *wrap_stage(chain *owner, stage *source, span columns, span rows)
{
    row_stage *self =
        source ? row_stage_add(owner, source, source->picture.channels, make_row) : NULL;
    if (!self)
        return NULL;
    self->base.picture.width = columns.count;
    self->base.picture.height = rows.count;
    self->across.origin = columns.first;
    self->down.origin = rows.first;
    self->rows_needed = every_row;
    return &self->base;
}
