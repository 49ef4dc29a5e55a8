/* Keeps a grey picture grey, though it was saved as RGB and the network works in colour. */
#include "api/row_stage.h"

#include <string.h>

bool has_no_colour(const srcnn_image *image)
{
    size_t size = sample_bytes(image->sample);
    for (int y = 0; colour_channels(image) == 3 && y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            const uint8_t *red = pixel_at(image, x, y);
            if (memcmp(red, red + size, 2 * size) != 0)
                return false;
        }
    }
    return true;
}

static void grey_row(const row_stage *self, int y, float *row, float *spare)
{
    row_stage_load(self, 0, y, spare);
    for (size_t x = 0; x < (size_t)self->result.width; x++)
        row[x] = spare[3 * x];
}

stage *grey_stage(chain *owner, stage *input)
{
    return (stage *)row_stage_add(owner, input, 1, grey_row);
}

static void spread_row(const row_stage *self, int y, float *row, float *spare)
{
    row_stage_load(self, 0, y, spare);
    for (size_t i = 0; i < (size_t)3 * self->result.width; i++)
        row[i] = spare[i / 3];
}

stage *spread_grey_stage(chain *owner, stage *input)
{
    return (stage *)row_stage_add(owner, input, 3, spread_row);
}
