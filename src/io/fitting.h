/* Fits a picture to the format that it will be written in: what that cannot carry is converted
 * where possible, and noted as lost otherwise. */
#pragma once

#include "io/codec.h"

typedef struct fitting {
    const codec *format;
    int width, height; /* of the result */
    bool strip;
    float background[3];
    double dpi;         /* to state, even with `strip`; 0 keeps the source's */
    bool scale_dpi;     /* states the one at which the size on paper stays, if the source has one */
    bool alpha_is_data; /* it hides nothing, so it is never flattened */
} fitting;

bool fit_to_format(picture *source, const fitting *to, losses *lost, srcnn_error *error);
