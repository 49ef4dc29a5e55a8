// A convolution. Each channel is a plane, and a vec4 is four pixels of a row.
// A thread works on a few such lines, for four channels. Its lines are its ROWS, or in a PAIRED step
// the four that make two rows: see winograd.h.
// Groups are numbered by block of channels first, so that those which share an input run together.

const int LINES = PAIRED == 1 ? 4 : ROWS, OUTPUTS = 4;
const int SPAN = (SHIFT + KERNEL + 6) / 4; // vec4s that a line reads; it skips SHIFT pixels
// A lap of the main loop takes one row of one channel's kernel, or if PAIRED all of it.
const int LAPS = PAIRED == 1 ? 1 : KERNEL;
const int LAP_SIZE = (PAIRED == 1 ? LINES : 1) * KERNEL;
const int BLOCK_SIZE = 2 + INPUTS * LAPS * LAP_SIZE; // the biases and the slopes come first

layout(local_size_x = GROUP, local_size_y = GROUP) in;
layout(std430, binding = 1) readonly restrict buffer Inputs { vec4 inputs[]; };
layout(std430, binding = 2) writeonly restrict buffer Outputs { vec4 outputs[]; };
layout(std430, binding = 3) readonly restrict buffer Weights { vec4 stored_weights[]; };

uniform ivec2 plane_size; // this and the next in vec4s across
uniform ivec2 output_size;
uniform int output_count;
uniform int first_group_row;
uniform ivec2 offsets; // the first is into the inputs, in pixels both right and down
uniform int lap_count = INPUTS * LAPS; // a uniform, so that its loop stays a loop

#if STAGED
shared vec4 weights[BLOCK_SIZE];

vec4 weight_at(int index) { return weights[index]; }
#else
vec4 weight_at(int index) { return stored_weights[int(gl_WorkGroupID.x) * BLOCK_SIZE + index]; }
#endif

vec4 fetched[LINES * SPAN], lines[LINES * SPAN];
vec4 sums[LINES * OUTPUTS];

void fetch(ivec2 corner, int lap)
{
    int first = (lap / LAPS * plane_size.y + corner.y + lap % LAPS) * plane_size.x + corner.x;
    for (int i = 0; i < LINES * SPAN; i++)
        fetched[i] = inputs[first + i / SPAN * plane_size.x + i % SPAN];
}

void make_lines()
{
#if PAIRED
    for (int i = 0; i < SPAN; i++) {
        lines[i] = fetched[i] - fetched[2 * SPAN + i];
        lines[SPAN + i] = fetched[SPAN + i] + fetched[2 * SPAN + i];
        lines[2 * SPAN + i] = fetched[2 * SPAN + i] - fetched[SPAN + i];
        lines[3 * SPAN + i] = fetched[SPAN + i] - fetched[3 * SPAN + i];
    }
#else
    lines = fetched;
#endif
}

#define PIXEL(at) lines[(at) / 4][(at) % 4]

void add_products(int first_weight)
{
    for (int x = 0; x < KERNEL; x++) {
        for (int line = 0; line < LINES; line++) {
            vec4 weight = weight_at(first_weight + PAIRED * line * KERNEL + x);
            int at = 4 * line * SPAN + SHIFT + x;
            vec4 pixels = vec4(PIXEL(at), PIXEL(at + 1), PIXEL(at + 2), PIXEL(at + 3));
            for (int i = 0; i < OUTPUTS; i++)
                sums[line * OUTPUTS + i] += weight[i] * pixels;
        }
    }
}

vec4 total(int row, int channel)
{
#if PAIRED
    int at = OUTPUTS + channel;
    return row == 0 ? sums[at - OUTPUTS] + sums[at] + sums[at + OUTPUTS]
                    : sums[at] - sums[at + OUTPUTS] - sums[at + 2 * OUTPUTS];
#else
    return sums[row * OUTPUTS + channel];
#endif
}

void main()
{
#if STAGED
    for (int i = int(gl_LocalInvocationIndex); i < BLOCK_SIZE; i += GROUP * GROUP)
        weights[i] = stored_weights[int(gl_WorkGroupID.x) * BLOCK_SIZE + i];
    memoryBarrierShared();
    barrier();
#endif
    ivec2 corner = ivec2(gl_WorkGroupID.yz * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy);
    corner.y = (first_group_row * GROUP + corner.y) * ROWS;
    if (any(greaterThanEqual(corner, output_size)))
        return;

    for (int i = 0; i < LINES * OUTPUTS; i++)
        sums[i] = vec4(0);
    ivec2 first_tap = corner + ivec2(offsets.x / 4, offsets.x);
    if (PREFETCHES == 1)
        fetch(first_tap, 0);
    for (int lap = 0; lap < lap_count; lap++) {
        if (PREFETCHES == 0)
            fetch(first_tap, lap);
        make_lines();
        if (PREFETCHES == 1) // it arrives while this lap computes, but takes twice the registers
            fetch(first_tap, min(lap + 1, lap_count - 1));
        add_products(2 + lap * LAP_SIZE);
    }

    for (int i = 0; i < ROWS * OUTPUTS; i++) {
        int own = i % OUTPUTS, channel = int(gl_WorkGroupID.x) * OUTPUTS + own;
        int y = corner.y + i / OUTPUTS;
        vec4 value = ended(total(i / OUTPUTS, own) + weight_at(0)[own], vec4(weight_at(1)[own]));
        for (int x = 0; x < 4; x++)
            value[x] = is_zeroed(ivec2(4 * corner.x + x, y)) ? 0.0 : value[x];
        if (channel < output_count && y < output_size.y)
            outputs[(channel * plane_size.y + y) * plane_size.x + corner.x] = value;
    }
}
