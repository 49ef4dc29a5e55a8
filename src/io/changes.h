/* Writing an animation: what each frame changes, and for how long. Storing only that keeps a file
 * small, and keeps a lossy encoder from making the rest flicker. */
#pragma once

#include "io/encoding.h"

#include <string.h>

/* Starts as all zeros. */
typedef struct changes {
    srcnn_image now, before; /* the first frame has no pixels before it */
    rect area;               /* all of the first frame, and never less than a pixel */
    buffer storages[2];
} changes;

/* Takes all the rows of the job's frame. */
bool changes_gather(changes *self, encoding *job, srcnn_error *error);

static inline bool is_changed(const changes *self, int x, int y)
{
    return !self->before.pixels || memcmp(pixel_at(&self->now, x, y), pixel_at(&self->before, x, y),
                                          pixel_bytes(&self->now)) != 0;
}

void changes_free(changes *self);

/* The least rectangle around both. One with no width counts for nothing. */
rect rect_around(rect one, rect other);

/* A delay in whole ticks, up to `most`. `behind` starts at 0, and carries what is rounded off to
 * the next frame, so that the animation keeps its length. */
uint32_t delay_in_ticks(rational delay, int ticks_a_second, uint32_t most, double *behind);

/* For AVIF and JPEG XL, where no frame can be without a delay. Browsers give such a frame of the
 * older formats a tenth of a second. */
enum { FINE_TICKS_A_SECOND = 6000 }; /* which every usual rate divides */
uint32_t delay_in_fine_ticks(rational delay, double *behind);
