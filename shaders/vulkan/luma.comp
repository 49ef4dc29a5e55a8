// The input of srcnn915.comp: luma less a half, which leaves the least to round.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "../picture.glsl"
#include "../enlarge_run.glsl"

layout(std430, binding = 2) writeonly restrict buffer Luma { float luma[]; };

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float value = network_input(origin + at).x;
    if (at.x < size.x)
        luma[at.y * map_pitch + at.x] = value - 0.5;
}
