#include "api/route.h"

#include "model/model.h"

/* One axis of the result, laid over a picture whose pixels are `zoom` times finer. */
static axis zoomed(axis along, int zoom)
{
    return (axis){.origin = along.origin * zoom, .step = along.step * zoom, .size = along.size};
}

/* Whether the result is no finer than that picture, give or take the rounding of `step`. */
static bool suffices(axis across, axis down, int zoom)
{
    const double nearly_one = 1 - 1e-12;
    return across.step * zoom > nearly_one && down.step * zoom > nearly_one;
}

static bool is_identity(axis along, int input_size)
{
    return along.origin == 0 && along.size == input_size &&
           (int)(along.step * along.size + 0.5) == input_size;
}

/* A network does harm at any scale but its own. So we run the largest while more remains, then
 * the smallest that suffices, and shrink what is too large. */
static stage *enlarge(chain *owner, stage *last, const srcnn_model *model, axis across, axis down)
{
    int zoom = 1;
    while (model->network_count > 0 && !suffices(across, down, zoom)) {
        const network *net = model->networks, *largest = net + model->network_count - 1;
        while (net < largest && !suffices(across, down, zoom * net->scale))
            net++;
        last = network_stage(owner, last, net);
        zoom *= net->scale;
    }
    across = zoomed(across, zoom);
    down = zoomed(down, zoom);
    if (last && is_identity(across, last->picture.width) && is_identity(down, last->picture.height))
        return last;
    return resize_stage(owner, last, across, down);
}

stage *route_request(chain *owner, const srcnn_request *request)
{
    const srcnn_image *source = &request->source;
    axis across = {.step = (double)source->width / request->width, .size = request->width};
    axis down = {.step = (double)source->height / request->height, .size = request->height};
    return enlarge(owner, source_stage(owner, source), request->model, across, down);
}
