/* Fits a picture to the format that it will be written in: what that cannot carry is converted
 * where possible, and noted as lost otherwise. */
#pragma once

#include "io/codec.h"

typedef struct fitting {
    const codec *format;
    int width, height; /* of the result */
    bool strip;
    float background[3];
} fitting;

bool fit_to_format(picture *source, const fitting *to, losses *lost, srcnn_error *error);
