#include "cli/assess/gallery.h"

#include "base/text.h"
#include "io/files/files.h"
#include "io/picture_file.h"

#include <stdlib.h>

static const double MOST_BYTES = 1e6 * GALLERY_MEGABYTES;

/* The worst item is what a report is opened for, so alone it may take more. */
static const double MOST_FOR_ONE = 2e6 * GALLERY_MEGABYTES;

/* Trimming sorts, and so waits for a surplus. */
static const double SURPLUS = 1.25;

static void exhibit_free(exhibit *self)
{
    held_picture *pictures = (held_picture *)self->pictures.data;
    for (size_t i = 0; i < picture_count(self); i++) {
        free(pictures[i].label);
        buffer_free(&pictures[i].png);
    }
    buffer_free(&self->pictures);
    *self = (exhibit){0};
}

static bool hold(exhibit *self, const char *label, const srcnn_image *image, FILE *png,
                 srcnn_error *error)
{
    size_t size = (size_t)ftello(png);
    self->bytes += (double)size;
    if (self->bytes > MOST_FOR_ONE)
        return true;
    held_picture *held = buffer_extend(&self->pictures, sizeof *held, error);
    if (!held)
        return false;
    *held = (held_picture){
        .label = text_format(error, "%s", label), .width = image->width, .height = image->height};
    return held->label && buffer_extend(&held->png, size, error) && scratch_rewind(png, error) &&
           read_exactly(png, held->png.data, size, error);
}

bool gallery_add(gallery *self, const char *label, const srcnn_image *image,
                 const metadata *colours, srcnn_error *error)
{
    if (self->latest.bytes > MOST_FOR_ONE)
        return true;
    metadata meta = {.icc = colours->icc, .space = colours->space};
    FILE *png = scratch_open(error);
    if (!png)
        return false;
    bool added = image_write(image, &meta, &png_codec, 0, png, error) &&
                 hold(&self->latest, label, image, png, error);
    fclose(png);
    return added;
}

bool gallery_offer(gallery *self, size_t item, ranking rank, srcnn_error *error)
{
    exhibit *latest = &self->latest;
    if (latest->bytes > MOST_FOR_ONE) {
        self->left_out++;
        gallery_discard(self);
        return true;
    }
    latest->item = item;
    latest->rank = rank;
    if (!buffer_append(&self->exhibits, latest, sizeof *latest, error))
        return false;
    self->bytes += latest->bytes;
    *latest = (exhibit){0};
    if (self->bytes > SURPLUS * MOST_BYTES)
        gallery_trim(self);
    return true;
}

void gallery_discard(gallery *self)
{
    exhibit_free(&self->latest);
}

static int worst_first(const void *first, const void *second)
{
    const exhibit *a = first, *b = second;
    if (a->rank.badness != b->rank.badness)
        return a->rank.badness > b->rank.badness ? -1 : 1;
    if (a->rank.psnr != b->rank.psnr)
        return a->rank.psnr < b->rank.psnr ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

void gallery_trim(gallery *self)
{
    if (self->bytes <= MOST_BYTES)
        return;
    exhibit *exhibits = (exhibit *)self->exhibits.data;
    size_t count = exhibit_count(self), kept = 0;
    qsort(exhibits, count, sizeof *exhibits, worst_first);
    self->bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || self->bytes + exhibits[i].bytes <= MOST_BYTES) {
            self->bytes += exhibits[i].bytes;
            exhibits[kept++] = exhibits[i];
        } else {
            exhibit_free(&exhibits[i]);
        }
    }
    self->left_out += count - kept;
    self->exhibits.size = kept * sizeof *exhibits;
}

void gallery_free(gallery *self)
{
    for (size_t i = 0; i < exhibit_count(self); i++)
        exhibit_free((exhibit *)self->exhibits.data + i);
    buffer_free(&self->exhibits);
    gallery_discard(self);
}
