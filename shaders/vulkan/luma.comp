// The input of srcnn915.comp: luma less a half, which leaves the least to round. A group enlarges
// ROWS rows of a run, first across and then down, so that a thread finds its column's taps once.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "../picture.glsl"
#include "../enlarge_run.glsl"

const int SOURCE_COLUMNS = (RUN - 1) / SCALE + 5, SOURCE_ROWS = (ROWS - 1) / SCALE + 5;

layout(std430, binding = 2) writeonly restrict buffer Luma { float luma[]; };

shared float fetched[SOURCE_ROWS * SOURCE_COLUMNS];
shared float widened[SOURCE_ROWS * RUN];
shared Taps taps_down[ROWS];

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(RUN, ROWS), first = origin + corner;
    ivec2 window = ivec2(taps_for(first.x, source_size.x, SCALE).first, taps_for(first.y, source_size.y, SCALE).first);
    for (int i = thread; i < SOURCE_ROWS * SOURCE_COLUMNS; i += RUN)
        fetched[i] = luma_of(clamped_source_at(window + ivec2(i % SOURCE_COLUMNS, i / SOURCE_COLUMNS))) - 0.5;
    if (thread < ROWS)
        taps_down[thread] = taps_for(first.y + thread, source_size.y, SCALE);
    barrier();
    if (corner.x + thread >= size.x)
        return;

    Taps across = taps_for(first.x + thread, source_size.x, SCALE);
    UNROLLED(y, SOURCE_ROWS) {
        float sum = 0.0;
        UNROLLED(x, 4)
            sum += across.weights[x] * fetched[y * SOURCE_COLUMNS + across.first - window.x + x];
        widened[y * RUN + thread] = sum;
    }
    for (int row = 0; row < min(ROWS, size.y - corner.y); row++) {
        float sum = 0.0;
        UNROLLED(y, 4)
            sum += taps_down[row].weights[y] * widened[(taps_down[row].first - window.y + y) * RUN + thread];
        luma[(corner.y + row) * map_pitch + corner.x + thread] = sum;
    }
}
