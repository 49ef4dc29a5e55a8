/* CIE L*a*b*, as TIFF stores it. */
#pragma once

#include "io/picture.h"

typedef struct lab_coding {
    bool is_signed;  /* a* and b* are in two's complement, and not offset by half their range */
    double white[2]; /* x and y */
} lab_coding;

/* Converts L*, or L*, a* and b*, to sRGB of the same depth. White stays white, and alpha stays. */
bool convert_lab(picture *self, lab_coding coding, losses *lost, srcnn_error *error);
