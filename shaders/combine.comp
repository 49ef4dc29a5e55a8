// An elementwise step. A thread takes one pixel of four channels.
layout(local_size_x = GROUP, local_size_y = GROUP) in;
layout(std430, binding = 1) readonly buffer First { float first[]; };
layout(std430, binding = 2) writeonly restrict buffer Outputs { float outputs[]; };
layout(std430, binding = 3) readonly restrict buffer Weights { vec4 constants_and_slopes[]; };
layout(std430, binding = 4) readonly buffer Second { float second[]; };

uniform ivec2 plane_size;
uniform ivec2 output_size;
uniform int output_count;
uniform ivec2 offsets; // into the first operand and the second, both right and down

int index_of(int channel, ivec2 at) { return (channel * plane_size.y + at.y) * plane_size.x + at.x; }

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, output_size)))
        return;
    int block = int(gl_WorkGroupID.z);
    ivec4 channels = min(4 * block + ivec4(0, 1, 2, 3), output_count - 1);

    vec4 a, b = constants_and_slopes[2 * block];
    for (int i = 0; i < 4; i++) {
        a[i] = first[index_of(channels[i], at + offsets.x)];
        if (OPERANDS == 2)
            b[i] = second[index_of(channels[i], at + offsets.y)];
    }
    vec4 value = ended(MULTIPLIES == 1 ? a * b : a + b, constants_and_slopes[2 * block + 1]);
    for (int i = 0; i < 4; i++)
        if (4 * block + i < output_count)
            outputs[index_of(channels[i], at)] = is_zeroed(at) ? 0.0 : value[i];
}
