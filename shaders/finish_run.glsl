// Makes and packs the result's pixels for a run of cells along a row of the source. A thread has one
// cell, so each of its pixels has the same bicubic taps in every thread.
const int WINDOW = 5; // source pixels that a cell depends on, along an axis
const int CELLS = RUN - (WINDOW - 1);
const int PER_WORD = 32 / RESULT_BITS;

layout(std430, binding = 2) writeonly restrict buffer Packed { uint words[]; };

shared float samples[CELLS * SCALE * CHANNELS];

// For a pixel of the tile.
float network_output(int colour, ivec2 pixel);

// Counted from the start of the cell's window, so that `first` is 0 or 1.
Taps taps_in_window(int phase) { return taps_for(WINDOW / 2 * SCALE + phase, WINDOW, SCALE); }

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

// One row of the thread's cell, which begins at that pixel of the tile.
void finish_row(ivec2 tile_origin, ivec2 first)
{
    int thread = int(gl_LocalInvocationIndex);
    UNROLLED(phase, SCALE) {
        Taps across = taps_in_window(phase);
        vec3 enlarged = vec3(0), outputs = vec3(0);
        UNROLLED(x, 4)
            enlarged += across.weights[x] * columns[thread + across.first + x];
        ivec2 pixel = first + ivec2(phase, 0);
        UNROLLED(i, COLOURS)
            outputs[i] = network_output(i, pixel);
        vec3 colour = finished(tile_origin + pixel, enlarged, outputs);
        UNROLLED(channel, CHANNELS)
            samples[(thread * SCALE + phase) * CHANNELS + channel] = colour[channel];
    }
}

// The group's whole work. All three are in the result's pixels.
void finish_run(ivec2 tile_origin, int width, int pitch)
{
    int thread = int(gl_LocalInvocationIndex);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(CELLS, 1) * SCALE;
    ivec2 window = (tile_origin + corner) / SCALE + ivec2(thread, 0) - WINDOW / 2;
    vec3 column[WINDOW];
    UNROLLED(y, WINDOW)
        column[y] = clamped_source_at(window + ivec2(0, y));

    for (int phase = 0; phase < SCALE; phase++) {
        Taps down = taps_in_window(phase);
        vec3 blended = vec3(0);
        UNROLLED(y, 4)
            blended += down.weights[y] * (down.first == 0 ? column[y] : column[y + 1]);
        columns[thread] = blended;
        memoryBarrierShared();
        barrier();

        ivec2 first = corner + ivec2(thread * SCALE, phase);
        if (thread < CELLS && first.x < width)
            finish_row(tile_origin, first);
        memoryBarrierShared();
        barrier();

        int first_word = (first.y * pitch + corner.x) * CHANNELS / PER_WORD;
        int word_count = min(CELLS * SCALE, pitch - corner.x) * CHANNELS / PER_WORD;
        for (int i = thread; i < word_count; i += RUN)
            words[first_word + i] = packed_word(i);
    }
}
