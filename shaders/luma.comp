// Enlarges the source and takes its Y: the network's input.
layout(std430, binding = 2) writeonly restrict buffer Luma { float luma[]; };

uniform ivec2 origin;
uniform ivec2 plane_size;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float value = network_input(origin + at);
    if (at.x < plane_size.x)
        luma[at.y * plane_size.x + at.x] = value;
}
