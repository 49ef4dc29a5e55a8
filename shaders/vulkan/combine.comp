// An elementwise step. A thread takes four channels of a pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "../step.glsl"

const int QUARTETS = SLAB / 4;

layout(local_size_x = RUN) in;
layout(std430, binding = 1) readonly buffer First { uvec2 first[]; };
layout(std430, binding = 2) writeonly restrict buffer Results { uvec2 results[]; };
layout(std430, binding = 3) readonly restrict buffer Stored {
    vec4 constants[MAX_CHANNELS / 4];
    vec4 slopes[MAX_CHANNELS / 4];
};
layout(std430, binding = 4) readonly buffer Second { uvec2 second[]; };

vec4 unpacked(uvec2 halves) { return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y)); }

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.x / QUARTETS, gl_WorkGroupID.y);
    if (at.x >= size.x)
        return;
    int slab = int(gl_WorkGroupID.z), own = int(gl_GlobalInvocationID.x % QUARTETS);

    vec4 a = unpacked(first[2 * piece_at(slab, at + offsets.x) + own]);
    vec4 b = constants[slab * QUARTETS + own];
    if (OPERANDS == 2)
        b = unpacked(second[2 * piece_at(slab, at + offsets.y) + own]);
    vec4 value = ended(MULTIPLIES == 1 ? a * b : a + b, slopes[slab * QUARTETS + own]);
    results[2 * piece_at(slab, at) + own] = uvec2(packHalf2x16(value.xy), packHalf2x16(value.zw));
}
