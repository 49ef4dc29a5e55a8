// Makes the result from the network's output.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "enlarge_column.glsl"
#include "../write_run.glsl"

layout(std430, binding = 1) readonly restrict buffer Maps { uint maps[]; };

float network_output(int colour, ivec2 pixel)
{
    if (FLOAT_MAP == 1)
        return uintBitsToFloat(maps[pixel.y * map_pitch + pixel.x]);
    uvec2 cell = uvec2(pixel) / uint(CELL), within = uvec2(pixel) % uint(CELL); // faster unsigned
    uint channel = (colour * CELL + within.y) * CELL + within.x;
    vec2 pair = unpackHalf2x16(maps[4 * piece_at(int(channel / PLANE), ivec2(cell)) + channel % PLANE / 2]);
    return channel % 2 == 0 ? pair.x : pair.y;
}

// Threads beyond the edge take part in the barriers, and repeat its last pixel.
vec3 outputs_at(ivec2 pixel)
{
    vec3 outputs = vec3(0);
    UNROLLED(i, COLOURS)
        outputs[i] = network_output(i, min(pixel, size - 1));
    return outputs;
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.x, first_row());
    vec3 coming = outputs_at(pixel);
    for (; pixel.y < end_row(); pixel.y++) {
        vec3 outputs = coming;
        coming = outputs_at(pixel + ivec2(0, 1));
        write_run(finished(origin + pixel, outputs), pixel.y, result_pitch);
        barrier();
    }
}
