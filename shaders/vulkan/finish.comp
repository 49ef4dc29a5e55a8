// Makes the result from the network's output.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "../picture.glsl"
#include "../enlarge_run.glsl"
#include "../finish_run.glsl"

layout(std430, binding = 1) readonly restrict buffer Maps { uint maps[]; };

float network_output(int colour, ivec2 pixel)
{
    if (FLOAT_MAP == 1)
        return uintBitsToFloat(maps[pixel.y * map_pitch + pixel.x]);
    int channel = channel_of(colour, pixel);
    vec2 pair = unpackHalf2x16(maps[4 * piece_at(channel / SLAB, pixel / CELL) + channel % SLAB / 2]);
    return channel % 2 == 0 ? pair.x : pair.y;
}

void main() { finish_run(origin, size.x, result_pitch); }
