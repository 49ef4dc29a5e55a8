/* A decoded file. */
#pragma once

#include "image/image.h"
#include "io/metadata.h"

typedef struct codec codec;

/* Starts as all zeros. */
typedef struct picture {
    srcnn_image image; /* grey or RGB, then perhaps straight alpha; 8 or 16 bits */
    buffer storage;
    const codec *format;
    metadata meta;
} picture;

void picture_free(picture *self);
