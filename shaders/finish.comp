// Makes the result from the network's output.
layout(std430, binding = 1) readonly restrict buffer Outputs { float outputs[]; };

uniform ivec2 origin;
uniform ivec2 plane_size;
uniform int width;
uniform int pitch; // pixels from one packed row to the next

#ifdef GROUP // the outputs are the overlapping patches of srcnn915.comp
// Unsigned, since that makes each division a shift.
const uint SIDE = 2 * GROUP, OVERLAP = 4, QUADS = (SIDE + OVERLAP) / 2;

uniform float bias;

float patch_at(uvec2 group, uvec2 at)
{
    uint patch_index = group.y * (uint(plane_size.x) / SIDE) + group.x;
    uint quad = (patch_index * QUADS + at.y / 2) * QUADS + at.x / 2;
    return outputs[4 * quad + at.y % 2 * 2 + at.x % 2];
}

float network_output(int colour, ivec2 pixel)
{
    uvec2 group = (uvec2(pixel) + OVERLAP) / SIDE, at = (uvec2(pixel) + OVERLAP) % SIDE;
    float sum = bias + patch_at(group, at);
    if (at.x < OVERLAP)
        sum += patch_at(group - uvec2(1, 0), at + uvec2(SIDE, 0));
    if (at.y < OVERLAP)
        sum += patch_at(group - uvec2(0, 1), at + uvec2(0, SIDE));
    if (at.x < OVERLAP && at.y < OVERLAP)
        sum += patch_at(group - 1, at + SIDE);
    return sum;
}
#else // the outputs are a plane for each channel
float network_output(int colour, ivec2 pixel)
{
    ivec2 at = pixel / CELL;
    return outputs[(channel_of(colour, pixel) * plane_size.y + at.y) * plane_size.x + at.x];
}
#endif

void main() { finish_run(origin, width, pitch); }
