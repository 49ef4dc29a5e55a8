#pragma once

#include "base/embedded.h"
#include "model/model_file.h"

#include <stdatomic.h>

enum { MAX_NATIVE_SCALES = 3 };

typedef struct native_scale {
    int scale;
    const embedded_file *file; /* of a built-in network, which is parsed when first used */
    _Atomic(network *) parsed;
} native_scale;

struct srcnn_model {
    int network_count;                       /* none for a plain resize */
    native_scale natives[MAX_NATIVE_SCALES]; /* by rising scale */
    double offset, gain;                     /* of levels, for networks that are yet to be parsed */
    bool keeps_pixels;                       /* it resizes by the nearest pixel, not by the cubic */
    bool runs_at_any_size;                   /* and not only for a result that is larger */
    char warning[WARNING_SIZE];
};

/* The model keeps it. Any thread may ask. */
const network *model_network(const srcnn_model *self, int index, srcnn_error *error);
