/* Pixel art is small, and has few colours. So have a photograph or a screenshot that were reduced
 * to a palette, but their edges are smoothed, and they have neither blocks nor cut-out shapes. */
#include "cli/upscale/pixel_art.h"

#include "base/numbers.h"
#include "image/image.h"

#include <math.h>
#include <string.h>

enum { LEAST_COLOURS = 3, MOST_COLOURS = 64, LEAST_USES = 4 };
enum { LEAST_SIDE = 6, MOST_SIDE = 640, MOST_PIXELS = 320 * 240 }; /* before any enlargement */

/* Where a row or a column differs from the one before it. */
typedef struct grid_lines {
    int count, at[MOST_SIDE];
} grid_lines;

/* The picture without its repeated rows and columns. */
typedef struct grid {
    const srcnn_image *image;
    grid_lines columns, rows;
} grid;

typedef struct colour {
    float levels[4], alpha; /* the levels end with alpha too, and are 0 where it is */
} colour;

typedef struct census {
    colour palette[MOST_COLOURS];
    int colours, cells, clear, translucent;
    int steps, sharp_steps, ramps; /* from a cell to its neighbour */
} census;

static bool add_line(grid_lines *self, int at)
{
    if (self->count == MOST_SIDE)
        return false;
    self->at[self->count++] = at;
    return true;
}

static bool column_repeats(const grid *self, int x)
{
    for (int row = 0; row < self->rows.count; row++) {
        const uint8_t *pixel = pixel_at(self->image, x, self->rows.at[row]);
        if (memcmp(pixel, pixel - pixel_bytes(self->image), pixel_bytes(self->image)) != 0)
            return false;
    }
    return true;
}

static bool find_grid(grid *self)
{
    const srcnn_image *image = self->image;
    for (int y = 0; y < image->height; y++) {
        bool repeats = y > 0 && memcmp(pixel_at(image, 0, y), pixel_at(image, 0, y - 1),
                                       row_bytes(image)) == 0;
        if (!repeats && !add_line(&self->rows, y))
            return false;
    }
    for (int x = 0; x < image->width; x++)
        if ((x == 0 || !column_repeats(self, x)) && !add_line(&self->columns, x))
            return false;
    return min_int(self->columns.count, self->rows.count) >= LEAST_SIDE;
}

/* The first and the last may have been cropped. */
static int narrowest_cell(const grid_lines *self)
{
    int narrowest = SRCNN_MAX_SIDE;
    for (int i = 2; i < self->count; i++)
        narrowest = min_int(narrowest, self->at[i] - self->at[i - 1]);
    return narrowest;
}

static colour colour_at(const grid *self, int column, int row)
{
    colour found = {0};
    image_load(self->image, self->columns.at[column], self->rows.at[row], 1, found.levels);
    found.alpha = has_alpha(self->image) ? found.levels[self->image->channels - 1] : 1;
    return found.alpha > 0 ? found : (colour){0};
}

static float distance(const colour *a, const colour *b)
{
    float largest = 0;
    for (int c = 0; c < COUNT_OF(a->levels); c++)
        largest = fmaxf(largest, fabsf(a->levels[c] - b->levels[c]));
    return largest;
}

/* Whether the middle colour is close to a mixture of the others. */
static bool is_ramp(const colour *from, const colour *middle, const colour *to)
{
    float along = 0, first = 0, second = 0;
    for (int c = 0; c < COUNT_OF(middle->levels); c++) {
        float in = middle->levels[c] - from->levels[c], out = to->levels[c] - middle->levels[c];
        along += in * out;
        first += in * in;
        second += out * out;
    }
    return along > 0.95f * sqrtf(first * second);
}

static void count_step(census *self, colour before, colour here, colour after)
{
    float step = distance(&before, &here);
    self->steps += step > 0;
    self->sharp_steps += step > 0.21f; /* dithering with the web's palette takes steps of 0.2 */
    self->ramps += is_ramp(&before, &here, &after);
}

static bool count_colour(census *self, colour found)
{
    self->cells++;
    self->clear += found.alpha == 0;
    self->translucent += found.alpha > 0 && found.alpha < 1;
    for (int i = 0; i < self->colours; i++)
        if (distance(&self->palette[i], &found) == 0)
            return true;
    if (self->colours == MOST_COLOURS)
        return false;
    self->palette[self->colours++] = found;
    return true;
}

static bool take_census(census *self, const grid *cells)
{
    int right = cells->columns.count - 1, bottom = cells->rows.count - 1;
    for (int y = 0; y <= bottom; y++) {
        for (int x = 0; x <= right; x++) {
            colour here = colour_at(cells, x, y);
            if (!count_colour(self, here))
                return false;
            count_step(self, colour_at(cells, max_int(x - 1, 0), y), here,
                       colour_at(cells, min_int(x + 1, right), y));
            count_step(self, colour_at(cells, x, max_int(y - 1, 0)), here,
                       colour_at(cells, x, min_int(y + 1, bottom)));
        }
    }
    return self->colours >= LEAST_COLOURS && self->cells >= LEAST_USES * self->colours;
}

bool looks_like_pixel_art(const srcnn_image *image)
{
    grid cells = {.image = image};
    if (!find_grid(&cells))
        return false;
    double block = min_int(narrowest_cell(&cells.columns), narrowest_cell(&cells.rows));
    census found = {0};
    if (image->width / block * image->height / block > MOST_PIXELS || !take_census(&found, &cells))
        return false;
    bool is_cut_out = found.translucent == 0 && found.clear > 0.1 * found.cells;
    bool has_hard_edges = found.sharp_steps > 0.5 * found.steps && found.ramps < 0.1 * found.steps;
    return block > 1 || is_cut_out || has_hard_edges;
}
