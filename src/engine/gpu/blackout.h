#pragma once

#include "engine/plan.h"

/* Some drivers drop work without reporting an error, and leave zeros. Fails if a tile of the
 * finished band is all black where the reference engine says that it should not be. */
bool rule_out_blackout(const plan *band, srcnn_error *error);
