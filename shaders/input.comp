// The network's input: the source or its enlargement, as luma or as three maps of colour.
layout(std430, binding = 2) writeonly restrict buffer Maps { float maps[]; };

uniform ivec2 origin;
uniform ivec2 plane_size;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec3 value = network_input(origin + at);
    if (at.x < plane_size.x)
        for (int colour = 0; colour < COLOURS; colour++)
            maps[(colour * plane_size.y + at.y) * plane_size.x + at.x] = value[colour];
}
