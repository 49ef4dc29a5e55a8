// Bicubic's taps, and the way to and from YUV. Placed before each shader that makes the network's
// input or uses its output, along with one of the two enlarge_*.glsl.

#ifndef VULKAN // which has all parameters in one block
uniform ivec2 source_size;
#endif

// Along one axis, the four source pixels that make a pixel of the enlargement.
struct Taps {
    int first; // may lie beyond the source, whose edge pixels then repeat
    vec4 weights;
};

// Keys' cubic (a = -0.5) for the four pixels around a point that lies `t` past the second.
vec4 cubic_weights(float t)
{
    return vec4(0, 1, 0, 0) + t * (vec4(-0.5, 0, 0.5, 0) +
                              t * (vec4(1, -2.5, 2, -0.5) +
                              t * vec4(-0.5, 1.5, -1.5, 0.5)));
}

Taps taps_for(int pixel, int source_length, int scale)
{
    // In integers, so that a point far from the origin is as exact as a near one.
    uint centre = uint(2 * clamp(pixel, 0, source_length * scale - 1) + 1 + scale);
    uint unit = uint(2 * scale);
    return Taps(int(centre / unit) - 2, cubic_weights(float(centre % unit) / float(unit)));
}

// A grey source has no G or B.
vec3 source_at(ivec2 at);

vec3 clamped_source_at(ivec2 at) { return source_at(clamp(at, ivec2(0), source_size - 1)); }

vec3 blended_column(int x, Taps down)
{
    vec3 colour = vec3(0);
    for (int y = 0; y < 4; y++)
        colour += down.weights[y] * clamped_source_at(ivec2(x, down.first + y));
    return colour;
}

// A pixel of the source enlarged by `scale`. Beyond its edges, the edge pixels repeat.
vec3 bicubic(ivec2 pixel, int scale);

float luma_of_rgb(vec3 colour) { return dot(colour, vec3(0.299, 0.587, 0.114)); }

float luma_of(vec3 colour) { return CHANNELS == 1 ? colour.r : luma_of_rgb(colour); }

vec3 as_network_sees(vec3 colour) { return COLOURS == CHANNELS ? colour : vec3(luma_of(colour)); }

vec3 network_input(ivec2 pixel)
{
    const int zoom = SCALE / CELL;
    vec3 colour = as_network_sees(zoom == 1 ? clamped_source_at(pixel) : bicubic(pixel, zoom));
    bool outside = clamp(pixel, ivec2(0), source_size * zoom - 1) != pixel;
    return ZERO_BORDER == 1 && outside ? vec3(0) : colour;
}

// Which of the output's channels holds a colour of a result pixel.
int channel_of(int colour, ivec2 pixel)
{
    return (colour * CELL + pixel.y % CELL) * CELL + pixel.x % CELL;
}

vec3 bilinear(ivec2 pixel)
{
    ivec2 centre = 2 * pixel + 1 + SCALE, at = centre / (2 * SCALE);
    vec2 past = vec2(centre % (2 * SCALE)) / float(2 * SCALE);
    return mix(mix(clamped_source_at(at - 1), clamped_source_at(at - ivec2(0, 1)), past.x),
               mix(clamped_source_at(at - ivec2(1, 0)), clamped_source_at(at), past.x), past.y);
}

// What the network's output is added to.
vec3 base_at(ivec2 pixel, vec3 enlarged)
{
    if (BASE == NEAREST_BASE)
        return clamped_source_at(pixel / SCALE);
    if (BASE == BILINEAR_BASE)
        return bilinear(pixel);
    if (BASE == BICUBIC_BASE)
        return enlarged;
    return vec3(0);
}

// `enlarged` is the pixel's bicubic. With luma, U and V stay so, and going back from YUV adds the
// change in Y to R, G and B.
vec3 finished(ivec2 pixel, vec3 enlarged, vec3 outputs)
{
    vec3 base = base_at(pixel, enlarged);
    if (COLOURS == 3)
        return base + (CHANNELS == 3 ? outputs : vec3(luma_of_rgb(outputs)));
    if (BASE == BICUBIC_BASE)
        return enlarged + outputs.x;
    return enlarged + (outputs.x + luma_of(base) - luma_of(enlarged));
}
