/* Takes a picture apart into colour and alpha, and puts it together again. */
#include "api/row_stage.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* Far below the lowest 16-bit level, and far above what rounding leaves of zero. */
static const float INVISIBLE = 1e-6f;

/* A stage with `extra` channels more than its input. */
static row_stage *add(chain *owner, stage *input, int extra, row_maker *make)
{
    return input ? row_stage_add(owner, input, input->picture.channels + extra, make) : NULL;
}

static float *end_of(float *row, const srcnn_image *picture)
{
    return row + (size_t)picture->width * picture->channels;
}

static void premultiply_row(const row_stage *self, int y, float *row, float *spare)
{
    int colours = self->views[0].channels - 1;
    row_stage_load(self, 0, y, spare);
    for (const float *from = spare; from < end_of(spare, &self->views[0]); from += colours + 1)
        for (int c = 0; c <= colours; c++)
            *row++ = c < colours ? from[c] * from[colours] : from[c];
}

stage *premultiply_stage(chain *owner, stage *input)
{
    return (stage *)add(owner, input, 0, premultiply_row);
}

static void unpremultiply_row(const row_stage *self, int y, float *row, float *spare)
{
    int colours = self->views[0].channels - 1;
    row_stage_load(self, 0, y, spare);
    for (const float *from = spare; from < end_of(spare, &self->views[0]); from += colours + 1) {
        float gain = from[colours] > INVISIBLE ? 1 / from[colours] : 0;
        for (int c = 0; c <= colours; c++)
            *row++ = c < colours ? from[c] * gain : from[c];
    }
}

stage *unpremultiply_stage(chain *owner, stage *input)
{
    return (stage *)add(owner, input, 0, unpremultiply_row);
}

/* It falls so steeply that the nearest visible pixels decide. */
static float bleed_weight(int distance)
{
    static const float weights[BLEED_REACH + 1] = {1,        0x1p-4f,  0x1p-8f,  0x1p-12f, 0x1p-16f,
                                                   0x1p-20f, 0x1p-24f, 0x1p-28f, 0x1p-32f};
    return weights[distance < 0 ? -distance : distance];
}

static void sum_columns(const row_stage *self, int y, float *restrict sums)
{
    const srcnn_image *view = &self->views[0];
    size_t length = (size_t)view->width * view->channels;
    memset(sums, 0, length * sizeof *sums);
    int last = min_int(y + BLEED_REACH, self->base.picture.height - 1);
    for (int near = max_int(0, y - BLEED_REACH); near <= last; near++) {
        const float *from = pixel_at(view, 0, near - self->view_rows[0]);
        for (size_t i = 0; i < length; i++)
            sums[i] += bleed_weight(near - y) * from[i];
    }
}

static void sum_across(const float *column_sums, int x, int width, int channels, float *sums)
{
    int last = min_int(x + BLEED_REACH, width - 1);
    for (int near = max_int(0, x - BLEED_REACH); near <= last; near++)
        for (int c = 0; c < channels; c++)
            sums[c] += bleed_weight(near - x) * column_sums[(size_t)near * channels + c];
}

/* Editors leave rounding noise in the colour of a faint pixel. So a pixel that is fainter than its
 * neighbours together keeps only that share of its colour, and borrows the rest from `sums`. Both
 * are premultiplied. */
static void bleed_pixel(const float *own, const float *sums, int colours, float *colour)
{
    float own_alpha = own[colours], summed_alpha = sums[colours];
    float stronger = fmaxf(summed_alpha - own_alpha, own_alpha);
    if (!(stronger > 0)) {
        memset(colour, 0, colours * sizeof *colour);
        return;
    }
    float borrowed_share = 1 - own_alpha / stronger;
    for (int c = 0; c < colours; c++) {
        float kept = own[c] / stronger, borrowed = borrowed_share * sums[c] / summed_alpha;
        colour[c] = kept + borrowed;
    }
}

static void bleed_row(const row_stage *self, int y, float *row, float *spare)
{
    const srcnn_image *view = &self->views[0];
    int colours = view->channels - 1;
    const float *own = pixel_at(view, 0, y - self->view_rows[0]);
    sum_columns(self, y, spare);
    for (int x = 0; x < view->width; x++, own += colours + 1, row += colours) {
        if (own[colours] < 1) {
            float sums[4] = {0};
            sum_across(spare, x, view->width, view->channels, sums);
            bleed_pixel(own, sums, colours, row);
        } else {
            memcpy(row, own, colours * sizeof *row);
        }
    }
}

stage *bleed_stage(chain *owner, stage *premultiplied)
{
    row_stage *self = add(owner, premultiplied, -1, bleed_row);
    if (self)
        self->reach = BLEED_REACH;
    return (stage *)self;
}

static void colour_row(const row_stage *self, int y, float *row, float *spare)
{
    int colours = self->base.picture.channels;
    row_stage_load(self, 0, y, spare);
    for (const float *from = spare; from < end_of(spare, &self->views[0]); from += colours + 1)
        for (int c = 0; c < colours; c++)
            *row++ = from[c];
}

stage *colour_stage(chain *owner, stage *input)
{
    return (stage *)add(owner, input, -1, colour_row);
}

static void alpha_row(const row_stage *self, int y, float *row, float *spare)
{
    int channels = self->views[0].channels;
    row_stage_load(self, 0, y, spare);
    for (const float *from = spare; from < end_of(spare, &self->views[0]); from += channels)
        *row++ = from[channels - 1];
}

stage *alpha_stage(chain *owner, stage *input)
{
    return (stage *)row_stage_add(owner, input, 1, alpha_row);
}

typedef struct flanks {
    int before, after;
} flanks;

/* The original's pixels on either side of one of the stage's: the same, where their centres meet.
 */
static flanks flanks_of(axis along, int position, int size)
{
    const double slack = 1e-6;
    double centre = along.origin + (position + 0.5) * along.step - 0.5;
    return (flanks){clamp_int((int)floor(centre + slack), 0, size - 1),
                    clamp_int((int)ceil(centre - slack), 0, size - 1)};
}

static span settle_needs(const row_stage *self, int input, span rows)
{
    int height = self->base.inputs[input].from->picture.height;
    int first = flanks_of(self->down, rows.first, height).before;
    int last = flanks_of(self->down, rows.first + rows.count - 1, height).after;
    return input == 0 ? rows : (span){first, last - first + 1};
}

static void settle_row(const row_stage *self, int y, float *row, float *spare)
{
    const srcnn_image *original = &self->base.inputs[1].from->picture;
    flanks rows = flanks_of(self->down, y, original->height);
    float *above = spare, *below = spare + original->width;
    row_stage_load(self, 1, rows.before, above);
    row_stage_load(self, 1, rows.after, below);
    row_stage_load(self, 0, y, row);
    for (int x = 0; x < self->base.picture.width; x++) {
        flanks at = flanks_of(self->across, x, original->width);
        float sum = above[at.before] + above[at.after] + below[at.before] + below[at.after];
        if (sum == 0)
            row[x] = 0;
        else if (sum == 4)
            row[x] = 1;
    }
}

stage *settle_stage(chain *owner, stage *enlarged, stage *original, axis across, axis down)
{
    row_stage *self = add(owner, enlarged, 0, settle_row);
    if (self) {
        self->base.inputs[1].from = original;
        self->rows_needed = settle_needs;
        self->across = across;
        self->down = down;
    }
    return (stage *)self;
}

static void join_row(const row_stage *self, int y, float *row, float *spare)
{
    int colours = self->views[0].channels;
    bool opaque = !self->base.inputs[1].from;
    float *alpha = end_of(spare, &self->views[0]);
    row_stage_load(self, 0, y, spare);
    if (!opaque)
        row_stage_load(self, 1, y, alpha);
    for (int x = 0; x < self->base.picture.width; x++) {
        for (int c = 0; c < colours; c++)
            *row++ = *spare++;
        *row++ = opaque ? 1 : alpha[x];
    }
}

stage *join_stage(chain *owner, stage *colour, stage *alpha)
{
    row_stage *self = add(owner, colour, 1, join_row);
    if (self)
        self->base.inputs[1].from = alpha;
    return (stage *)self;
}
