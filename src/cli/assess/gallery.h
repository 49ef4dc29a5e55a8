/* The pictures that a report will hold. A browser can take only so many, so the worst items stay.
 */
#pragma once

#include "base/memory.h"
#include "io/picture.h"

/* Of two items that are as bad, the one with the lower PSNR is worse. */
typedef struct ranking {
    double badness, psnr;
} ranking;

typedef struct held_picture {
    char *label;
    int width, height;
    buffer png;
} held_picture;

/* The pictures of one item, which stay or go together. */
typedef struct exhibit {
    size_t item;
    ranking rank;
    buffer pictures; /* of held_picture */
    double bytes;    /* with those that were too many to hold */
} exhibit;

/* Starts as all zeros. */
typedef struct gallery {
    exhibit latest;
    buffer exhibits;
    double bytes;
    size_t left_out;
} gallery;

enum { GALLERY_MEGABYTES = 150 };

/* Adds to the latest item. `colours` is the metadata that says what the samples mean. */
bool gallery_add(gallery *self, const char *label, const srcnn_image *image,
                 const metadata *colours, srcnn_error *error);

/* Each ends the latest item. */
bool gallery_offer(gallery *self, size_t item, ranking rank, srcnn_error *error);
void gallery_discard(gallery *self);

/* Leaves only the exhibits that fit. */
void gallery_trim(gallery *self);

void gallery_free(gallery *self);

static inline size_t exhibit_count(const gallery *self)
{
    return self->exhibits.size / sizeof(exhibit);
}

static inline size_t picture_count(const exhibit *self)
{
    return self->pictures.size / sizeof(held_picture);
}
