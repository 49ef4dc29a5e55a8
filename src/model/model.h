#pragma once

#include "model/network.h"

enum { MAX_NATIVE_SCALES = 3 };

struct srcnn_model {
    int network_count;                   /* none for plain bicubic */
    network networks[MAX_NATIVE_SCALES]; /* by rising scale */
};
