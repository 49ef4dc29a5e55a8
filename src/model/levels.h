/* Changes of a network's levels. They are linear, so its outer convolutions can absorb them. */
#pragma once

#include "model/network.h"

/* Makes the network take and give samples Y where it took and gave `offset` + `gain` Y. */
bool network_absorb_levels(network *self, double offset, double gain, srcnn_error *error);

/* A 255th of the way from black to white, but no finer than such samples are. Ten-bit video fills
 * only a 64th of its samples' range. */
float network_level(const network *self, srcnn_sample sample);
