// Bicubic for a thread that walks down a column. It blends each row of the source once, for all the
// pixels that need it.
#include "../picture.glsl"
#include "../read_source.glsl"

layout(local_size_x = RUN) in;

vec3 blended_rows[4];
int next_row = -4; // of the source, after those; any tap lies further down

// A thread's calls must keep to one column, and never go up.
vec3 bicubic(ivec2 pixel, int scale)
{
    if (scale == 1)
        return clamped_source_at(pixel);
    Taps across = taps_for(pixel.x, source_size.x, scale);
    Taps down = taps_for(pixel.y, source_size.y, scale);
    for (next_row = max(next_row, down.first); next_row < down.first + 4; next_row++) {
        UNROLLED(y, 3)
            blended_rows[y] = blended_rows[y + 1];
        blended_rows[3] = vec3(0);
        UNROLLED(x, 4)
            blended_rows[3] += across.weights[x] * clamped_source_at(ivec2(across.first + x, next_row));
    }
    vec3 colour = vec3(0);
    UNROLLED(y, 4)
        colour += down.weights[y] * blended_rows[y];
    return colour;
}

// The rows for this group to walk down.
int first_row() { return int(gl_WorkGroupID.y) * strip_rows; }
int end_row() { return min(first_row() + strip_rows, size.y); }
