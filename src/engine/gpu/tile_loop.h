/* A band's tiles on their way through a GPU. While it works on one, the CPU collects the last. */
#pragma once

#include "engine/engine.h"

enum { SLOTS = 2 }; /* each holds what a tile in flight needs */

/* The moments of a tile's way that a GPU reads its clock at. */
enum { STARTED, UPLOADED, DRAWN, DOWNLOADED, STAMP_COUNT };

typedef struct tile_handlers {
    bool (*submit)(engine *self, int slot, const program *loaded, const tile *part,
                   srcnn_error *error);
    bool (*collect)(engine *self, int slot, const tile *part, srcnn_error *error);
} tile_handlers;

/* Also fails if the GPU has dropped a tile's work without a word. */
bool run_tile_loop(engine *self, tile_handlers handlers, const program *loaded, const plan *band,
                   srcnn_error *error);

void add_gpu_times(srcnn_timings *timings, const uint64_t stamps[STAMP_COUNT],
                   double seconds_a_tick);
