// Bicubic for fragment shaders: each pixel on its own, from a texture.
uniform sampler2D source;

vec3 source_at(ivec2 at) { return texelFetch(source, at, 0).rgb; }

vec3 bicubic(ivec2 pixel, int scale)
{
    Taps across = taps_for(pixel.x, source_size.x, scale);
    Taps down = taps_for(pixel.y, source_size.y, scale);
    vec3 colour = vec3(0);
    for (int x = 0; x < 4; x++)
        colour += across.weights[x] * blended_column(across.first + x, down);
    return colour;
}
