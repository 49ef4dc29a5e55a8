/* Signs of wear in a picture's luma. docs/models.md says how well they tell it. */
#pragma once

#include "io/picture.h"

typedef struct wear {
    bool too_small; /* to judge; then nothing else is set */
    bool blank;
    bool noisy, aliased, soft;
    bool compressed;         /* it has been through a codec's grid of blocks */
    bool harshly_compressed; /* and lost more there than JPEG does at a high quality */
} wear;

/* Looks at a few hundred small patches, whatever the size. */
wear find_wear(const picture *source);
