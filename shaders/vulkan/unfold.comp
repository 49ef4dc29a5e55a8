// The network's input, for a convolution that reads it. A pixel gets as its channels the colours of
// the KERNEL pixels from it on, so the convolution has only rows left to add, and few channels idle.
//
// First layers magnify rounding most, so each sample comes in two halves, high and low. The parts
// are high, low and high again, which meet the weights' high, high and low.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "../picture.glsl"
#include "../enlarge_run.glsl"

const int SAMPLES = KERNEL * COLOURS, YIELD = RUN - (KERNEL - 1);

layout(std430, binding = 2) writeonly restrict buffer Maps { uvec4 maps[]; };

shared float run[RUN * COLOURS];

float channel_at(int pixel, int channel)
{
    if (channel >= 3 * SAMPLES)
        return 0.0;
    float value = run[pixel * COLOURS + channel % SAMPLES];
    return channel / SAMPLES == 1 ? value - high_half(value) : high_half(value);
}

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    ivec2 at = ivec2(int(gl_WorkGroupID.x) * YIELD + thread, gl_WorkGroupID.y);
    vec3 colour = network_input(origin + at);
    for (int i = 0; i < COLOURS; i++)
        run[thread * COLOURS + i] = colour[i];
    barrier();
    if (thread >= YIELD || at.x >= size.x)
        return;

    UNROLLED(piece, INPUT_SLABS * PIECES) {
        uvec4 halves;
        UNROLLED(i, 4) {
            int channel = 8 * piece + 2 * i;
            halves[i] = packHalf2x16(vec2(channel_at(thread, channel), channel_at(thread, channel + 1)));
        }
        maps[piece_at(piece / PIECES, at) + piece % PIECES] = halves;
    }
}
