/* How the compute shaders at a network's two ends share out a tile: see enlarge_run.glsl and
 * finish_run.glsl. */
#pragma once

#include "base/numbers.h"
#include "engine/plan.h"

enum { RUN = 128 }; /* threads in a group, which has a run of pixels or cells along a row */

typedef struct group_count {
    int across, down;
} group_count;

static inline group_count finishing_groups(const tile *part)
{
    enum { CELLS = RUN - 4 }; /* the other threads only fetch the bicubic's margin */
    int scale = part->network->scale;
    return (group_count){divide_up(part->output.width / scale, CELLS), part->output.height / scale};
}
