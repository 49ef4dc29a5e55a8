/* Geometry: how a band is cut into tiles, and what each tile must read.
 *
 * Every source pixel becomes a cell of scale x scale result pixels, and bands and tiles are whole
 * cells. A tile brings its own crop of the source, with enough margin that only the picture's true
 * edges are ever in reach. An engine may therefore treat that crop as the whole picture. */
#pragma once

#include "image/resample.h"
#include "model/network.h"

typedef struct tile_limits {
    int width, height; /* in result pixels */
    int wanted_count;  /* tiles are flattened, within reason, to make this many */
} tile_limits;

typedef struct plan {
    const network *network;
    srcnn_image source, result;
    rect cells; /* the source pixels that `result` enlarges */
    int tile_width, tile_height, columns;
    int tile_count;
} plan;

typedef struct tile {
    const network *network;
    srcnn_image source, result;
    rect output; /* where `result` lies in the enlarged `source` */
} tile;

/* What makes the network's base, if it has one. */
static inline filter_kind base_filter(const network *net)
{
    if (net->base == NEAREST_BASE)
        return NEAREST_FILTER;
    return net->base == BILINEAR_BASE ? LINEAR_FILTER : CUBIC_FILTER;
}

/* The network's reach in source pixels. */
int source_reach(const network *net);

/* Source pixels on each side that a cell depends on. */
int plan_margin(const network *net);

/* The source pixels, out of `size` along an axis, that a span of cells depends on. */
span plan_source_span(const network *net, span cells, int size);

/* Plans `result`, which is the cells of `source` from (x, y) on. */
plan plan_make(const network *net, const srcnn_image *source, int x, int y,
               const srcnn_image *result, tile_limits limits);

tile plan_tile(const plan *self, int index);

/* The pixels of the network's maps that cover the tile and a margin. They may overhang. */
rect tile_area(const tile *self, int margin);

/* The same for maps that have a pixel for `cell` of the result's, along a side. */
rect tile_cells(const tile *self, int cell, int margin);

/* The part of tile_area() that lies within the picture, counted from that area's corner. */
rect tile_inside(const tile *self, int margin);

enum { TILE_PIECES = 5 };

/* First the cells whose input lies wholly inside the picture, then those above, below, left and
 * right of them. Any piece may be empty. */
void tile_split_edges(const tile *self, tile pieces[TILE_PIECES]);

/* Rows of a band: enough to keep a GPU busy, and few enough for any picture to fit in memory. Where
 * networks must compute a deep `margin` of rows around each band, it is up to half as tall again.
 */
int plan_band_height(int width, int height, int margin, int multiple);
