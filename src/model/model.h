#pragma once

#include "model/model_file.h"

enum { MAX_NATIVE_SCALES = 3 };

struct srcnn_model {
    int network_count;                   /* none for a plain resize */
    network networks[MAX_NATIVE_SCALES]; /* by rising scale */
    bool keeps_pixels;                   /* it resizes by the nearest pixel, and not by the cubic */
    char warning[WARNING_SIZE];
};
