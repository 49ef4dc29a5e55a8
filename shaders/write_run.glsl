// Packs a run of the result's pixels as the caller wants them.
const int PER_WORD = 32 / RESULT_BITS;

layout(std430, binding = 2) writeonly restrict buffer Packed { uint words[]; };

shared float samples[RUN * CHANNELS];

uint packed_word(int index)
{
    if (RESULT_BITS == 32)
        return floatBitsToUint(samples[index]);
    uint word = 0u;
    for (int i = 0; i < PER_WORD; i++) {
        float level = clamp(samples[index * PER_WORD + i], 0.0, 1.0) * float(~0u >> (32 - RESULT_BITS));
        word |= uint(level + 0.5) << (i * RESULT_BITS);
    }
    return word;
}

// Every thread of the group must call this, once, for its own pixel. `pitch` is in pixels.
void write_run(vec3 colour, int pitch)
{
    int thread = int(gl_LocalInvocationIndex);
    for (int channel = 0; channel < CHANNELS; channel++)
        samples[thread * CHANNELS + channel] = colour[channel];
    memoryBarrierShared();
    barrier();

    int left = int(gl_WorkGroupID.x) * RUN;
    int first_word = (int(gl_WorkGroupID.y) * pitch + left) * CHANNELS / PER_WORD;
    int word_count = min(RUN, pitch - left) * CHANNELS / PER_WORD;
    for (int i = thread; i < word_count; i += RUN)
        words[first_word + i] = packed_word(i);
}
