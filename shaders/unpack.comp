// Turns the source's samples into floats, once, for the many reads that bicubic makes.
layout(local_size_x = 32, local_size_y = 8) in;
layout(std430, binding = 0) readonly restrict buffer Packed { uint words[]; };

uniform int pitch; // pixels from one packed row to the next

const int PER_WORD = 32 / SAMPLE_BITS;

float sample_at(int index)
{
    uint word = words[index / PER_WORD];
#if SAMPLE_BITS == 32
    return uintBitsToFloat(word);
#else
    uint level = bitfieldExtract(word, index % PER_WORD * SAMPLE_BITS, SAMPLE_BITS);
    return float(level) / float((1 << SAMPLE_BITS) - 1);
#endif
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, source_size)))
        return;
    vec3 colour = vec3(0);
    for (int channel = 0; channel < CHANNELS; channel++)
        colour[channel] = sample_at((at.y * pitch + at.x) * CHANNELS + channel);
    source[at.y * source_size.x + at.x] = vec4(colour, luma_of(colour));
}
