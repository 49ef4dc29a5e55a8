// One layer of any network, on maps of four channels a plane. A thread computes TARGETS planes for
// a column of ROWS pixels, which share their weights and most of their input.
// A PAIRED layer is 3x3, and makes each two rows from four lines: see pair_weight() in network.h.
// Groups are numbered by block of planes first, so that those which share an input run together.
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

const int LINES = PAIRED == 1 ? 4 : KERNEL; // rows of weights
const int SUMS = PAIRED == 1 ? 2 * ROWS : ROWS;
const int TURNS = KERNEL == 3 ? 1 : KERNEL; // a plane's columns are unrolled only if they are few
const int TAP_SIZE = COMPONENTS * TARGETS;
const int BLOCK_SIZE = TARGETS + INPUT_PLANES * LINES * KERNEL * TAP_SIZE;

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_DEPTH) in;
layout(std430, binding = 2) readonly restrict buffer Inputs { texel_type inputs[]; };
layout(std430, binding = 3) writeonly restrict buffer Outputs { vec4 outputs[]; };
layout(std430, binding = 4) readonly restrict buffer Weights { vec4 stored_weights[]; };

uniform ivec2 plane_size;
uniform ivec2 output_size;
uniform int output_planes;
uniform int relu;
uniform int input_planes = INPUT_PLANES; // a uniform, so that its loop stays a loop

#if STAGED
shared vec4 weights[BLOCK_SIZE];

vec4 weight_at(int index) { return weights[index]; }
#else
vec4 weight_at(int index) { return stored_weights[int(gl_WorkGroupID.x) * BLOCK_SIZE + index]; }
#endif

vec4 sums[SUMS * TARGETS];
texel_type column[ROWS + KERNEL - 1];

void add_products(int sum, vec4 weight, int i, texel_type texel)
{
    sums[sum * TARGETS + i % TARGETS] += weight * COMPONENT(texel, i / TARGETS);
}

void add_column(int top_tap)
{
#if PAIRED
    texel_type mixed[SUMS];
    for (int y = 0; y < ROWS; y += 2) {
        mixed[2 * y] = column[y] - column[y + 2];
        mixed[2 * y + 1] = column[y + 1] + column[y + 2];
        mixed[2 * y + 2] = column[y + 2] - column[y + 1];
        mixed[2 * y + 3] = column[y + 1] - column[y + 3];
    }
#endif
    for (int line = 0; line < LINES; line++) {
        for (int i = 0; i < TAP_SIZE; i++) {
            vec4 weight = weight_at(top_tap + line * KERNEL * TAP_SIZE + i);
#if PAIRED
            for (int sum = line; sum < SUMS; sum += 4)
                add_products(sum, weight, i, mixed[sum]);
#else
            for (int sum = 0; sum < SUMS; sum++)
                add_products(sum, weight, i, column[line + sum]);
#endif
        }
    }
}

vec4 total(int row, int target)
{
#if PAIRED
    int at = (row / 2 * 4 + 1) * TARGETS + target;
    return row % 2 == 0 ? sums[at - TARGETS] + sums[at] + sums[at + TARGETS]
                        : sums[at] - sums[at + TARGETS] - sums[at + 2 * TARGETS];
#else
    return sums[row * TARGETS + target];
#endif
}

void main()
{
#if STAGED
    for (int i = int(gl_LocalInvocationIndex); i < BLOCK_SIZE; i += GROUP_WIDTH * GROUP_DEPTH)
        weights[i] = stored_weights[int(gl_WorkGroupID.x) * BLOCK_SIZE + i];
    memoryBarrierShared();
    barrier();
#endif
    ivec2 corner = ivec2(gl_WorkGroupID.yz * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy);
    corner.y *= ROWS;
    if (any(greaterThanEqual(corner, output_size)))
        return;

    for (int i = 0; i < SUMS * TARGETS; i++)
        sums[i] = vec4(0);
    for (int turn = 0; turn < input_planes * TURNS; turn++) {
        int plane = turn / TURNS;
        for (int i = 0; i < KERNEL / TURNS; i++) {
            int x = turn % TURNS + i;
            for (int y = 0; y < ROWS + KERNEL - 1; y++) {
                int row = plane * plane_size.y + min(corner.y + y, plane_size.y - 1);
                column[y] = inputs[row * plane_size.x + corner.x + x];
            }
            add_column(TARGETS + (plane * LINES * KERNEL + x) * TAP_SIZE);
        }
    }

    for (int i = 0; i < ROWS * TARGETS; i++) {
        int plane = int(gl_WorkGroupID.x) * TARGETS + i % TARGETS, y = corner.y + i / TARGETS;
        vec4 value = total(i / TARGETS, i % TARGETS) + weight_at(i % TARGETS);
        if (plane < output_planes && y < output_size.y)
            outputs[(plane * plane_size.y + y) * plane_size.x + corner.x] =
                relu == 1 ? max(value, 0.0) : value;
    }
}
