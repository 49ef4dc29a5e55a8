#include "engine/gpu/blackout.h"

#include "engine/reference/reference.h"
#include "model/levels.h"

#include <string.h>

static bool is_black(const srcnn_image *image)
{
    for (int y = 0; y < image->height; y++) {
        const uint8_t *row = pixel_at(image, 0, y);
        if (row[0] != 0 || memcmp(row, row + 1, row_bytes(image) - 1) != 0)
            return false;
    }
    return true;
}

/* The largest sample in `area`, and its place. */
static float brightest(const srcnn_image *image, rect area, rect *place)
{
    float most = 0;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            float pixel[3];
            image_load(image, x, y, 1, pixel);
            for (int c = 0; c < image->channels; c++) {
                if (pixel[c] > most) {
                    most = pixel[c];
                    *place = (rect){x, y, 1, 1};
                }
            }
        }
    }
    return most;
}

static bool confirm_black(const tile *part, srcnn_error *error)
{
    int scale = part->network->scale;
    float visible = 2 * network_level(part->network, part->result.sample);
    rect out = part->output, place = {0};
    rect cells = {out.x / scale, out.y / scale, out.width / scale, out.height / scale};
    if (brightest(&part->source, cells, &place) < visible)
        return true;

    float samples[MAX_SCALE * MAX_SCALE * 3];
    srcnn_image cell = {.pixels = samples,
                        .width = scale,
                        .height = scale,
                        .channels = part->source.channels,
                        .sample = SRCNN_F32};
    cell.stride = row_bytes(&cell);
    plan one = plan_make(part->network, &part->source, place.x, place.y, &cell,
                         (tile_limits){.width = scale, .height = scale, .wanted_count = 1});
    tile check = plan_tile(&one, 0);
    if (!reference_run_tile(&check, error))
        return false;
    return brightest(&cell, (rect){0, 0, scale, scale}, &place) < visible ||
           FAIL(error, SRCNN_ERROR_DEVICE, "the GPU returned a black picture without an error");
}

bool rule_out_blackout(const plan *band, srcnn_error *error)
{
    for (int i = 0; i < band->tile_count; i++) {
        tile part = plan_tile(band, i);
        if (is_black(&part.result) && !confirm_black(&part, error))
            return false;
    }
    return true;
}
