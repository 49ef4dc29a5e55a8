/* Half precision is finest near zero, and in a busy picture many channels keep far from it. So maps
 * are stored less a centre for each channel, which the next layer's bias puts back. With the means
 * that noise gives, a deep network's worst errors are a third smaller, and a photograph's stay
 * small. */
#pragma once

#include "model/network.h"

typedef struct channel_values {
    float of[MAX_CHANNELS];
} channel_values;

/* Zeros beyond a border would have to move too, and an enlargement never looks like noise. */
bool can_be_centred(const network *net);

/* For each node of such a network; zeros for its input and output. The caller frees them. */
channel_values *find_centres(const network *net, srcnn_error *error);

/* The bias for an operand that has been centred. */
float centred_bias(const node *conv, const channel_values *centres, int output);
