// The input of srcnn915.comp: luma less a half, which leaves the least to round.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "enlarge_column.glsl"

layout(std430, binding = 2) writeonly restrict buffer Luma { float luma[]; };

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.x, first_row());
    for (; at.x < size.x && at.y < end_row(); at.y++)
        luma[at.y * map_pitch + at.x] = network_input(origin + at).x - 0.5;
}
