/* One pass of a network, on the engine. */
#include "api/stage.h"

/* Leaves room in an int for margins and rounding. */
enum { LONGEST_SIDE = 1 << 28 };

typedef struct network_pass {
    stage base;
    const chain *owner;
    const network *network;
} network_pass;

static bool fill(stage *base, int first_row, const srcnn_image *rows, srcnn_error *error)
{
    const network_pass *self = (network_pass *)base;
    int scale = self->network->scale;
    span cells = {first_row / scale, rows->height / scale};
    span needed = plan_source_span(self->network, cells, base->picture.height / scale);
    band_order order = {.network = self->network,
                        .y = cells.first - needed.first,
                        .result = *rows,
                        .is_deep = self->owner->is_deep};
    return window_rows(&base->inputs[0], needed, &order.source, error) &&
           upscaler_run(self->owner->upscaler, &order, error);
}

stage *network_stage(chain *owner, stage *input, const network *net)
{
    network_pass *self = chain_add(owner, sizeof *self, input);
    if (!self)
        return NULL;
    srcnn_image *picture = &self->base.picture;
    if (picture->width > LONGEST_SIDE / net->scale || picture->height > LONGEST_SIDE / net->scale) {
        error_set(&owner->error, SRCNN_ERROR_LIMIT, "a pass would have a side of over %d pixels",
                  LONGEST_SIDE);
        return NULL;
    }
    picture->width *= net->scale;
    picture->height *= net->scale;
    self->base.row_multiple = net->scale;
    self->base.margin = source_reach(net) * net->scale;
    self->base.fill = fill;
    self->owner = owner;
    self->network = net;
    return &self->base;
}
