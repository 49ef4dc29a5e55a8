// The source picture, its bicubic enlargement, and the way to and from YUV.
// Placed before each shader that makes the network's input or uses its output.
precision highp float;
precision highp int;
precision highp sampler2D;

uniform ivec2 source_size;

float luma_of(vec3 colour)
{
    return CHANNELS == 1 ? colour.r : dot(colour, vec3(0.299, 0.587, 0.114));
}

// R, G, B and Y, so that a pass which wants Y alone reads a quarter as much.
// A grey source has no G or B.
#if __VERSION__ >= 430
layout(std430, binding = 1) restrict buffer Source { vec4 source[]; };

vec4 source_at(ivec2 at) { return source[at.y * source_size.x + at.x]; }
#else
uniform sampler2D source;

vec4 source_at(ivec2 at)
{
    vec3 colour = texelFetch(source, at, 0).rgb;
    return vec4(colour, luma_of(colour));
}
#endif

// Keys' cubic (a = -0.5) for the four pixels around a point that lies `t` past the second.
vec4 cubic_weights(float t)
{
    return vec4(0, 1, 0, 0) + t * (vec4(-0.5, 0, 0.5, 0) +
                              t * (vec4(1, -2.5, 2, -0.5) +
                              t * vec4(-0.5, 1.5, -1.5, 0.5)));
}

// A pixel of the source enlarged by `scale`. Beyond its edges, the edge pixels repeat.
vec4 bicubic(ivec2 pixel, int scale)
{
    pixel = clamp(pixel, ivec2(0), source_size * scale - 1);
    // In integers, so that a point far from the origin is as exact as a near one.
    ivec2 centre = 2 * pixel + 1 + scale;
    ivec2 first = centre / (2 * scale) - 2;
    vec2 t = vec2(centre % (2 * scale)) / float(2 * scale);
    vec4 across = cubic_weights(t.x), down = cubic_weights(t.y);

    vec4 colour = vec4(0);
    for (int y = 0; y < 4; y++) {
        vec4 row = vec4(0);
        for (int x = 0; x < 4; x++)
            row += across[x] * source_at(clamp(first + ivec2(x, y), ivec2(0), source_size - 1));
        colour += down[y] * row;
    }
    return colour;
}

// A pixel of the plane that the first layer reads.
float network_input(ivec2 pixel) { return bicubic(pixel, SCALE / CELL).a; }

// Which of the last layer's channels holds a result pixel.
int channel_of(ivec2 pixel) { return pixel.y % CELL * CELL + pixel.x % CELL; }

// U and V stay bicubic, so going back from YUV just adds the change in Y to R, G and B.
vec3 finished(ivec2 pixel, float network_output)
{
    vec3 colour = bicubic(pixel, SCALE).rgb;
    return colour + (YIELDS_LUMA == 1 ? network_output - luma_of(colour) : network_output);
}
