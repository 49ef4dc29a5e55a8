// Joins the network's Y with the enlarged colours. Drawn once for each of the last layer's
// textures, and each time for the pixels whose channel is in that one.
uniform ivec2 origin;
uniform sampler2D map;
uniform int map_index;

layout(location = 0) out vec4 colour;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int channel = channel_of(pixel);
    if (channel / 4 != map_index)
        discard;
    colour = vec4(finished(origin + pixel, texelFetch(map, pixel / CELL, 0)[channel % 4]), 1);
}
