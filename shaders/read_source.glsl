// The source, as the caller packed it.
layout(std430, binding = 0) readonly restrict buffer Source { uint source_words[]; };

#ifndef VULKAN
uniform int source_pitch; // pixels from one row to the next
#endif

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
