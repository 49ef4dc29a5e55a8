#pragma once

#include "engine/plan.h"

/* Computes one tile, with no engine to open. */
bool reference_run_tile(const tile *part, srcnn_error *error);
