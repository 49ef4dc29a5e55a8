// Bicubic for compute shaders: a group takes a run of pixels along a row, and blends each column of
// the source once for all of them.
layout(local_size_x = RUN) in;
layout(std430, binding = 0) readonly restrict buffer Source { uint source_words[]; };

#ifndef VULKAN
uniform int source_pitch; // pixels from one row to the next

#define UNROLLED(i, count) for (int i = 0; i < (count); i++) // as drivers do with such short loops
#endif

shared vec3 columns[RUN + 4];

float sample_at(int index)
{
    const uint per_word = 32 / SOURCE_BITS;
    uint word = source_words[uint(index) / per_word];
    if (SOURCE_BITS == 32)
        return uintBitsToFloat(word);
    uint level = bitfieldExtract(word, int(uint(index) % per_word) * SOURCE_BITS, SOURCE_BITS);
    return float(level) / float(~0u >> (32 - SOURCE_BITS));
}

vec3 source_at(ivec2 at)
{
    vec3 colour = vec3(0);
    for (int channel = 0; channel < CHANNELS; channel++)
        colour[channel] = sample_at((at.y * source_pitch + at.x) * CHANNELS + channel);
    return colour;
}

// Every thread of the group must call this, once, for its own pixel of the run.
vec3 bicubic(ivec2 pixel, int scale)
{
    int thread = int(gl_LocalInvocationIndex);
    int leftmost = taps_for(pixel.x - thread, source_size.x, scale).first;
    Taps down = taps_for(pixel.y, source_size.y, scale);
    for (int i = thread; i < (RUN - 1) / scale + 5; i += RUN)
        columns[i] = blended_column(leftmost + i, down);
    memoryBarrierShared();
    barrier();

    Taps across = taps_for(pixel.x, source_size.x, scale);
    vec3 colour = vec3(0);
    for (int x = 0; x < 4; x++)
        colour += across.weights[x] * columns[across.first - leftmost + x];
    return colour;
}
