#pragma once

#include "engine/engine.h"

/* Fills `result` with what some of a band's cells should be. */
bool compute_on_cpu(const plan *band, rect spot, pool *threads, const srcnn_image *result,
                    srcnn_error *error);

/* Computes a busy spot of a finished band again on the CPU, and fails as DEVICE if the two differ.
 * Sets `convincing` unless the band was too plain to show a fault. */
bool spot_check(const plan *band, pool *threads, bool *convincing, srcnn_error *error);
