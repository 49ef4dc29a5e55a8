#include "api/stage.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

void *chain_add(chain *self, size_t size, stage *input)
{
    stage *added = self->error.status == SRCNN_OK ? allocate(1, size, &self->error) : NULL;
    if (!added)
        return NULL;
    *added = (stage){.row_multiple = 1, .inputs = {{.from = input}}, .older = self->newest};
    if (input) {
        added->margin = input->margin;
        const srcnn_image *like = &input->picture;
        added->picture = (srcnn_image){.width = like->width,
                                       .height = like->height,
                                       .channels = like->channels,
                                       .sample = SRCNN_F32};
    }
    return self->newest = added;
}

void chain_free(chain *self)
{
    while (self->newest) {
        stage *last = self->newest;
        self->newest = last->older;
        if (last->release)
            last->release(last);
        for (int i = 0; i < MAX_STAGE_INPUTS; i++)
            buffer_free(&last->inputs[i].storage);
        free(last);
    }
}

int stage_band_height(const stage *self)
{
    return plan_band_height(self->picture.width, self->picture.height, self->margin,
                            self->row_multiple);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain
size_t stage_bytes(const stage *self, int rows)
{
    size_t bytes = self->scratch_bytes;
    for (int i = 0; i < MAX_STAGE_INPUTS; i++) {
        const stage *from = self->inputs[i].from;
        if (!from || from->picture.pixels)
            continue;
        srcnn_image held = from->picture;
        double in_step = ceil((double)rows * held.height / self->picture.height);
        held.height = (int)fmin(in_step, stage_band_height(from));
        bytes += image_bytes(&held) + stage_bytes(from, held.height);
    }
    return bytes;
}

static bool slide(window *self, int first, int end, srcnn_error *error)
{
    int skipped = first - self->first_row;
    int kept = skipped < 0 ? 0 : clamp_int(self->held.height - skipped, 0, end - first);
    if (kept > 0) {
        srcnn_image from = image_rows(&self->held, skipped, kept);
        image_copy(&from, &self->held);
    }
    srcnn_image rows = self->from->picture;
    rows.stride = row_bytes(&rows);
    rows.height = end - first;
    self->held.height = 0;
    self->storage.size = 0;
    rows.pixels = buffer_extend(&self->storage, image_bytes(&rows), error);
    if (!rows.pixels)
        return false;

    srcnn_image fresh = image_rows(&rows, kept, rows.height - kept);
    if (!self->from->fill(self->from, first + kept, &fresh, error))
        return false;
    self->held = rows;
    self->first_row = first;
    return true;
}

bool window_rows(window *self, span rows, srcnn_image *view, srcnn_error *error)
{
    if (self->from->picture.pixels) {
        *view = image_rows(&self->from->picture, rows.first, rows.count);
        return true;
    }
    int multiple = self->from->row_multiple;
    int first = rows.first / multiple * multiple, end = round_up(rows.first + rows.count, multiple);
    bool held = first >= self->first_row && end <= self->first_row + self->held.height;
    if (!held && !slide(self, first, end, error))
        return false;
    *view = image_rows(&self->held, rows.first - self->first_row, rows.count);
    return true;
}

static bool copy_source(stage *self, int first_row, const srcnn_image *rows, srcnn_error *error)
{
    (void)error;
    srcnn_image from = image_rows(&self->picture, first_row, rows->height);
    image_copy(&from, rows);
    return true;
}

stage *source_stage(chain *owner, const srcnn_image *source)
{
    stage *self = chain_add(owner, sizeof *self, NULL);
    if (self) {
        self->picture = *source;
        self->fill = copy_source;
    }
    return self;
}
