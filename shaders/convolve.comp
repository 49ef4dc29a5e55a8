// One layer of any network, on maps of four channels a plane. A thread computes TARGETS planes for
// a column of ROWS pixels, which share their weights and most of their input.
#pragma optionNV(unroll all)

#if READS_LUMA
#define texel_type float
#define COMPONENT(texel, i) texel
const int COMPONENTS = 1;
#else
#define texel_type vec4
#define COMPONENT(texel, i) texel[i]
const int COMPONENTS = 4;
#endif

layout(local_size_x = 32, local_size_y = 4) in;
layout(std430, binding = 2) readonly restrict buffer Inputs { texel_type inputs[]; };
layout(std430, binding = 3) writeonly restrict buffer Outputs { vec4 outputs[]; };
layout(std430, binding = 4) readonly restrict buffer Weights { vec4 weights[]; };

uniform ivec2 plane_size;
uniform ivec2 output_size;
uniform int input_planes, output_planes;
uniform int relu;

void main()
{
    ivec2 corner = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS);
    if (any(greaterThanEqual(corner, output_size)))
        return;

    const int TAP_SIZE = COMPONENTS * TARGETS;
    int block = int(gl_WorkGroupID.z);
    int biases = block * (TARGETS + input_planes * KERNEL * KERNEL * TAP_SIZE);
    vec4 sums[ROWS * TARGETS];
    for (int i = 0; i < ROWS * TARGETS; i++)
        sums[i] = weights[biases + i % TARGETS];

    // The one loop that stays a loop, because its bound is a uniform.
    for (int turn = 0; turn < input_planes * KERNEL; turn++) {
        int plane = turn / KERNEL, x = turn % KERNEL;
        texel_type column[ROWS + KERNEL - 1];
        for (int y = 0; y < ROWS + KERNEL - 1; y++) {
            int row = plane * plane_size.y + min(corner.y + y, plane_size.y - 1);
            column[y] = inputs[row * plane_size.x + corner.x + x];
        }
        int top_tap = biases + TARGETS + (plane * KERNEL * KERNEL + x) * TAP_SIZE;
        for (int y = 0; y < KERNEL; y++) {
            for (int i = 0; i < TAP_SIZE; i++) {
                vec4 weight = weights[top_tap + y * KERNEL * TAP_SIZE + i];
                for (int row = 0; row < ROWS; row++)
                    sums[row * TARGETS + i % TARGETS] +=
                        weight * COMPONENT(column[y + row], i / TARGETS);
            }
        }
    }

    for (int i = 0; i < ROWS * TARGETS; i++) {
        int plane = block * TARGETS + i % TARGETS, y = corner.y + i / TARGETS;
        if (plane < output_planes && y < output_size.y)
            outputs[(plane * plane_size.y + y) * plane_size.x + corner.x] =
                relu == 1 ? max(sums[i], 0.0) : sums[i];
    }
}
