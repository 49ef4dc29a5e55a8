// What every step does with its results: see `ending` in node.h, and `zeroed` in schedule.h.

#ifndef VULKAN // which has all parameters in one block
uniform vec2 bounds;
uniform ivec4 inside; // left, top, right and bottom
#endif

vec4 sigmoid(vec4 x) { return 1.0 / (1.0 + exp(-max(x, -60.0))); }

vec4 ended(vec4 x, vec4 slopes)
{
    if (SLOPED == 1)
        x = max(x, 0.0) + slopes * min(x, 0.0);
    x = clamp(x, bounds.x, bounds.y);
    if (CURVE == SIGMOID)
        return sigmoid(x);
    if (CURVE == SILU)
        return max(x, -60.0) * sigmoid(x);
    if (CURVE == TANH) // the built-in one overflows on some drivers
        return 2.0 * sigmoid(2.0 * x) - 1.0;
    return x;
}

bool is_zeroed(ivec2 at)
{
    return ZEROED == 1 && (any(lessThan(at, inside.xy)) || any(greaterThanEqual(at, inside.zw)));
}
