#include "api/route.h"

#include "api/row_stage.h"
#include "base/numbers.h"
#include "model/model.h"

#include <math.h>

enum { MAX_PASSES = 24 }; /* x2, to SRCNN_MAX_SIDE */

typedef struct route {
    axis across, down; /* of the result, over the source */
    int pass_count;
    const network *passes[MAX_PASSES];
    bool keeps_grey; /* the source is RGB without any colour, which a network might give it */
} route;

/* Whether the source enlarged `zoom` times is as fine as the result, give or take rounding. */
static bool suffices(const route *self, double zoom)
{
    return fmin(self->across.step, self->down.step) * zoom > 1 - 1e-12;
}

/* Another pass would cost many times all before it. Past a zoom of 3, bicubic does nearly as well
 * for what little remains; past 2, it loses over 4 dB on text. docs/models.md has the figures. */
static bool bicubic_finishes(const route *self, double zoom)
{
    const double LEAST_ZOOM = 3, MOST_REMAINING = 1.25;
    return suffices(self, zoom >= LEAST_ZOOM ? zoom * MOST_REMAINING : zoom);
}

/* A network does harm at any scale but its own. So we run the largest while more remains, then
 * the smallest that suffices, and shrink what is too large. */
static bool choose_passes(route *self, const srcnn_model *model, srcnn_error *error)
{
    bool wanted = model->network_count > 0 && (model->runs_at_any_size || !suffices(self, 1));
    for (double zoom = 1; wanted;) {
        int index = 0, largest = model->network_count - 1;
        while (index < largest && !suffices(self, zoom * model->natives[index].scale))
            index++;
        const network *net = model_network(model, index, error);
        if (!net)
            return false;
        self->passes[self->pass_count++] = net;
        zoom *= net->scale;
        wanted = net->scale > 1 && !bicubic_finishes(self, zoom);
    }
    return true;
}

static bool is_identity(axis along, int input_size)
{
    return along.origin == 0 && along.size == input_size &&
           fabs(along.step - 1) * input_size < 1e-6;
}

static axis zoomed(axis along, int zoom)
{
    along.origin *= zoom;
    along.step *= zoom;
    return along;
}

static stage *enlarge(const route *self, chain *owner, stage *last)
{
    axis across = self->across, down = self->down;
    for (int i = 0; i < self->pass_count; i++) {
        last = network_stage(owner, last, self->passes[i]);
        across = zoomed(across, self->passes[i]->scale);
        down = zoomed(down, self->passes[i]->scale);
    }
    if (last && is_identity(across, last->picture.width) && is_identity(down, last->picture.height))
        return last;
    return resize_stage(owner, last, across, down);
}

static stage *follow(const route *self, chain *owner, stage *input)
{
    if (self->keeps_grey && input && input->picture.channels == 3)
        return spread_grey_stage(owner, enlarge(self, owner, grey_stage(owner, input)));
    return enlarge(self, owner, input);
}

static stage *follow_apart(const route *self, chain *owner, stage *source)
{
    if (self->pass_count == 0)
        return follow(self, owner, source);
    stage *colour = follow(self, owner, colour_stage(owner, source));
    return join_stage(owner, colour, follow(self, owner, alpha_stage(owner, source)));
}

/* Colour and alpha go through the network apart. Premultiplied colour would not do there: its
 * ripples differ from alpha's, and dividing one by the other leaves a rim. */
static stage *follow_covering(const route *self, chain *owner, stage *source)
{
    stage *premultiplied = premultiply_stage(owner, source);
    if (self->pass_count == 0)
        return unpremultiply_stage(owner, follow(self, owner, premultiplied));
    stage *colour = follow(self, owner, bleed_stage(owner, premultiplied));
    stage *alpha = alpha_stage(owner, source);
    stage *enlarged = follow(self, owner, alpha);
    return join_stage(owner, colour,
                      settle_stage(owner, enlarged, alpha, self->across, self->down));
}

/* The part of the texture to lay out, with a margin that keeps every edge out of reach. Moves the
 * axis to lie over that part. */
static span lay_out(const route *self, axis *along, int period)
{
    along->folds = self->pass_count == 0 && axis_tap_count(*along) >= period;
    if (along->folds)
        return (span){0, period};
    int margin = BLEED_REACH + divide_up(axis_tap_count(*along), 2) + 1;
    for (int i = 0; i < self->pass_count; i++)
        margin += plan_margin(self->passes[i]);
    int first = (int)floor(along->origin) - margin;
    int end = (int)ceil(along->origin + along->step * along->size) + margin;
    along->origin -= first;
    return (span){first, end - first};
}

static axis axis_over(double origin, double extent, int size, const srcnn_model *model)
{
    return (axis){.origin = origin,
                  .step = extent / size,
                  .size = size,
                  .filter = model->keeps_pixels ? NEAREST_FILTER : CUBIC_FILTER};
}

stage *route_request(chain *owner, const srcnn_request *request)
{
    const srcnn_image *source = &request->source;
    const srcnn_region *region = &request->region;
    route way = {.across = axis_over(region->x, region->width, request->width, request->model),
                 .down = axis_over(region->y, region->height, request->height, request->model)};
    stage *first = source_stage(owner, source);
    if (!first || !choose_passes(&way, request->model, &owner->error))
        return NULL;
    if (way.pass_count == 0 && is_identity(way.across, source->width) &&
        is_identity(way.down, source->height))
        return first;

    way.keeps_grey =
        way.pass_count > 0 && network_colours(way.passes[0]) == 3 && has_no_colour(source);
    if (request->wrap) {
        span columns = lay_out(&way, &way.across, source->width);
        span rows = lay_out(&way, &way.down, source->height);
        first = wrap_stage(owner, first, columns, rows);
    }
    if (!has_alpha(source) || request->model->keeps_pixels)
        return follow(&way, owner, first);
    if (alpha_is_all(source, 1))
        return join_stage(owner, follow(&way, owner, colour_stage(owner, first)), NULL);
    if (request->alpha == SRCNN_ALPHA_DATA)
        return follow_apart(&way, owner, first);
    return follow_covering(&way, owner, first);
}
