#pragma once

#include "model/model_file.h"

enum { MAX_NATIVE_SCALES = 3 };

struct srcnn_model {
    int network_count;                   /* none for plain bicubic */
    network networks[MAX_NATIVE_SCALES]; /* by rising scale */
    char warning[WARNING_SIZE];
};
