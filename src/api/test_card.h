#pragma once

#include "engine/engine.h"

/* Finds out whether half precision spoils a network, or overflows in it. The engine and the CPU
 * each enlarge a small picture that is harder than real ones: black-and-white noise, and flat
 * extremes. */
bool run_test_card(engine *half, const program *loaded, const network *net, pool *threads,
                   bool *spoiled, srcnn_error *error);
