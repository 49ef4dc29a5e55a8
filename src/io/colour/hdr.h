/* HDR's signals, for a screen that has none. */
#pragma once

#include "io/metadata/metadata.h"

/* The linear light from 0 to 1 that stands for a PQ or HLG signal from 0 to 1. Up to half of a
 * white page it is true, and all that is brighter shares the rest. */
double tone_map(transfer_curve curve, double signal);
