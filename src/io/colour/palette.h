/* At most 256 colours for all the frames of a GIF. Pixels are RGBA, and either opaque or all zeros.
 * A pixel's index depends only on its colour and its place, so what stands still cannot flicker. */
#pragma once

#include "image/image.h"

enum { PALETTE_ROOM = 256, NO_KEY = -1 };

typedef struct palette {
    uint8_t colours[PALETTE_ROOM][3];
    int size;
    int key;        /* the transparent index, which follows the colours if there is room for it */
    bool has_clear; /* some pixel is transparent, so room is kept for the key */
    struct palette_work *work;
} palette;

/* Close the palette even if this fails. */
bool palette_open(palette *self, srcnn_error *error);

/* Takes account of pixels that have no padding between their rows. */
bool palette_count(palette *self, const srcnn_image *pixels, srcnn_error *error);

/* If all the colours counted fit, it has exactly those. */
bool palette_choose(palette *self, srcnn_error *error);

uint8_t palette_index(const palette *self, const uint8_t pixel[4], int x, int y);

void palette_close(palette *self);
