// Bicubic's taps, and the way to and from YUV. Placed before each shader that makes the network's
// input or uses its output, along with one of the two enlarge_*.glsl.
precision highp float;
precision highp int;
precision highp sampler2D;

uniform ivec2 source_size;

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

vec3 blended_column(int x, Taps down)
{
    vec3 colour = vec3(0);
    for (int y = 0; y < 4; y++) {
        ivec2 at = clamp(ivec2(x, down.first + y), ivec2(0), source_size - 1);
        colour += down.weights[y] * source_at(at);
    }
    return colour;
}

// A pixel of the source enlarged by `scale`. Beyond its edges, the edge pixels repeat.
vec3 bicubic(ivec2 pixel, int scale);

float luma_of(vec3 colour)
{
    return CHANNELS == 1 ? colour.r : dot(colour, vec3(0.299, 0.587, 0.114));
}

// A pixel of the plane that the first layer reads.
float network_input(ivec2 pixel) { return luma_of(bicubic(pixel, SCALE / CELL)); }

// Which of the last layer's channels holds a result pixel.
int channel_of(ivec2 pixel) { return pixel.y % CELL * CELL + pixel.x % CELL; }

// U and V stay bicubic, so going back from YUV just adds the change in Y to R, G and B.
vec3 finished(ivec2 pixel, float network_output)
{
    vec3 colour = bicubic(pixel, SCALE);
    return colour + (YIELDS_LUMA == 1 ? network_output - luma_of(colour) : network_output);
}
