// Enlarges the source and takes its Y: the network's input.
layout(local_size_x = 32, local_size_y = 8) in;
layout(std430, binding = 3) writeonly restrict buffer Luma { float luma[]; };

uniform ivec2 origin;
uniform ivec2 plane_size;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, plane_size)))
        luma[at.y * plane_size.x + at.x] = network_input(origin + at);
}
