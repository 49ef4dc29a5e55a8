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
    rect input;  /* the first layer's input, in the plane that the layers work on; may overhang */
} tile;

/* Source pixels on each side that a cell depends on. */
int plan_margin(const network *net);

/* The source pixels, out of `size` along an axis, that a span of cells depends on. */
span plan_source_span(const network *net, span cells, int size);

/* Plans `result`, which is the cells of `source` from (x, y) on. */
plan plan_make(const network *net, const srcnn_image *source, int x, int y,
               const srcnn_image *result, tile_limits limits);

tile plan_tile(const plan *self, int index);

/* The input of layers that reach that far, in a plane with a pixel for `cell` of the result's. */
rect tile_input(const tile *self, int cell, int reach);

enum { TILE_PIECES = 5 };

/* First the cells whose input lies wholly inside the picture, then those above, below, left and
 * right of them. Any piece may be empty. */
void tile_split_edges(const tile *self, tile pieces[TILE_PIECES]);

/* What is left of the tile's input after layer `index`, since no layer pads. */
rect tile_layer_output(const tile *self, int index);

/* Rows of a band: enough to keep a GPU busy, and few enough for any picture to fit in memory. */
int plan_band_height(int width, int height, int multiple);
