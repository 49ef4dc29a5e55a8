#include "engine/plan.h"

#include "base/numbers.h"

enum { BICUBIC_REACH = 2, BAND_PIXELS = 4200000, BAND_MARGINS = 8 };

int source_reach(const network *net)
{
    return divide_up(net->reach, net->reads_enlarged ? net->scale : 1);
}

int plan_margin(const network *net)
{
    int reach = source_reach(net);
    return net->reads_enlarged ? reach + BICUBIC_REACH : max_int(reach, BICUBIC_REACH);
}

span plan_source_span(const network *net, span cells, int size)
{
    int margin = plan_margin(net), first = max_int(0, cells.first - margin);
    return (span){first, min_int(size, cells.first + cells.count + margin) - first};
}

plan plan_make(const network *net, const srcnn_image *source, int x, int y,
               const srcnn_image *result, tile_limits limits)
{
    rect cells = {x, y, result->width / net->scale, result->height / net->scale};
    int width = clamp_int(limits.width / net->scale, 1, cells.width);
    int columns = divide_up(cells.width, width);

    /* In a tile flatter than this, the margin would cost more than another thread brings. */
    int flattest = 4 * max_int(1, source_reach(net));
    int sharing_height = divide_up(cells.height, divide_up(limits.wanted_count, columns));
    int height =
        clamp_int(limits.height / net->scale, 1, max_int(round_up(sharing_height, 2), flattest));
    /* Engines make rows in pairs, and the pairing must not depend on the thread count. */
    height -= height > 1 ? height % 2 : 0;

    return (plan){.network = net,
                  .source = *source,
                  .result = *result,
                  .cells = cells,
                  .tile_width = width,
                  .tile_height = height,
                  .columns = columns,
                  .tile_count = columns * divide_up(cells.height, height)};
}

static rect scaled(rect area, int factor)
{
    return (rect){area.x * factor, area.y * factor, area.width * factor, area.height * factor};
}

static rect grown(rect area, int by)
{
    return (rect){area.x - by, area.y - by, area.width + 2 * by, area.height + 2 * by};
}

tile plan_tile(const plan *self, int index)
{
    const network *net = self->network;
    rect in_band = {.x = index % self->columns * self->tile_width,
                    .y = index / self->columns * self->tile_height};
    in_band.width = min_int(self->tile_width, self->cells.width - in_band.x);
    in_band.height = min_int(self->tile_height, self->cells.height - in_band.y);

    span across = {self->cells.x + in_band.x, in_band.width};
    span down = {self->cells.y + in_band.y, in_band.height};
    span columns = plan_source_span(net, across, self->source.width);
    span rows = plan_source_span(net, down, self->source.height);
    rect crop = {columns.first, rows.first, columns.count, rows.count};
    rect in_crop = {across.first - crop.x, down.first - crop.y, across.count, down.count};

    return (tile){.network = net,
                  .source = image_crop(&self->source, crop),
                  .result = image_crop(&self->result, scaled(in_band, net->scale)),
                  .output = scaled(in_crop, net->scale)};
}

static rect shrunk(rect area, int divisor)
{
    return (rect){area.x / divisor, area.y / divisor, area.width / divisor, area.height / divisor};
}

rect tile_cells(const tile *self, int cell, int margin)
{
    return grown(shrunk(self->output, cell), margin);
}

rect tile_area(const tile *self, int margin)
{
    return tile_cells(self, network_cell(self->network), margin);
}

rect tile_inside(const tile *self, int margin)
{
    int zoom = self->network->scale / network_cell(self->network);
    rect area = tile_area(self, margin);
    int left = max_int(-area.x, 0), top = max_int(-area.y, 0);
    int right = min_int(self->source.width * zoom - area.x, area.width);
    int bottom = min_int(self->source.height * zoom - area.y, area.height);
    return (rect){left, top, right - left, bottom - top};
}

/* From and to pixels of the tile's result. */
static tile piece_of(const tile *self, int left, int top, int right, int bottom)
{
    tile piece = *self;
    piece.result = image_crop(&self->result, (rect){left, top, right - left, bottom - top});
    piece.output = (rect){self->output.x + left, self->output.y + top, right - left, bottom - top};
    return piece;
}

void tile_split_edges(const tile *self, tile pieces[TILE_PIECES])
{
    int scale = self->network->scale, edge = source_reach(self->network) * scale;
    rect out = self->output;
    int left = clamp_int(edge - out.x, 0, out.width), top = clamp_int(edge - out.y, 0, out.height);
    int right = clamp_int(self->source.width * scale - edge - out.x, left, out.width);
    int bottom = clamp_int(self->source.height * scale - edge - out.y, top, out.height);
    pieces[0] = piece_of(self, left, top, right, bottom);
    pieces[1] = piece_of(self, 0, 0, out.width, top);
    pieces[2] = piece_of(self, 0, bottom, out.width, out.height);
    pieces[3] = piece_of(self, 0, top, left, bottom);
    pieces[4] = piece_of(self, right, top, out.width, bottom);
}

int plan_band_height(int width, int height, int margin, int multiple)
{
    int usual = divide_up(BAND_PIXELS, width);
    int rows = clamp_int(BAND_MARGINS * min_int(margin, usual), usual, usual + usual / 2);
    return min_int(height, round_up(rows, multiple));
}
