#include "engine/gpu/tile_loop.h"

#include "engine/gpu/blackout.h"

bool run_tile_loop(engine *self, tile_handlers handlers, const program *loaded, const plan *band,
                   srcnn_error *error)
{
    tile parts[SLOTS];
    for (int i = 0; i <= band->tile_count; i++) {
        int next = i % SLOTS, last = (i + SLOTS - 1) % SLOTS;
        if (i < band->tile_count) {
            parts[next] = plan_tile(band, i);
            if (!handlers.submit(self, next, loaded, &parts[next], error))
                return false;
        }
        if (i > 0 && !handlers.collect(self, last, &parts[last], error))
            return false;
    }
    return rule_out_blackout(band, error);
}

static double ticks_until(const uint64_t stamps[STAMP_COUNT], int moment)
{
    return (double)(int64_t)(stamps[moment] - stamps[moment - 1]);
}

void add_gpu_times(srcnn_timings *timings, const uint64_t stamps[STAMP_COUNT],
                   double seconds_a_tick)
{
    timings->upload += ticks_until(stamps, UPLOADED) * seconds_a_tick;
    timings->kernels += ticks_until(stamps, DRAWN) * seconds_a_tick;
    timings->readback += ticks_until(stamps, DOWNLOADED) * seconds_a_tick;
}
