// All three layers of a 9-1-5 network. A group walks down the picture, with M columns for each subgroup.
//
// Its first threads each keep a column's 9x9 window in shared memory, as the 96 inputs of a product.
// The last layer would need the neighbours' maps, so it works backwards: a product finds each pixel's
// share at each of the 25 taps, and the last threads each add up the shares that fall in a column.
//
// With SPLIT, what rounding takes off the luma has a second window, which meets the same weights.
// With CONVERTS, one layer's sums become the next one's inputs without leaving the registers.
#version 460
#extension GL_GOOGLE_include_directive : require
#if CONVERTS
#extension GL_NV_cooperative_matrix2 : require
#endif
#include "launch.glsl"
#include "matrices.glsl"

const int WINDOW = 96, FEATURES = 64, MAPS = 32, SHARES = 32;
const int SECOND = WINDOW / K * (FEATURES / N); // where a layer's matrices begin
const int THIRD = SECOND + FEATURES / K * (MAPS / N);
const int MATRICES = THIRD + MAPS / K * (SHARES / N);

// A window is a ring of rows, each a piece with the first eight taps. A row too many makes their
// count even, and the first comes again at the end, so that a product never meets the seam. Then
// come the nine taps of the last column, and two ones for the bias.
const int RING = 10, LAST_COLUMN = RING + 1, PIXEL = LAST_COLUMN + 2;
const int COLUMNS = THREADS / LANES * M;
const int PARTS = 1 + SPLIT, PART = COLUMNS * PIXEL;

const int LINE = COLUMNS + 4;

layout(std430, binding = 1) readonly restrict buffer Luma { float luma[]; };
layout(std430, binding = 2) writeonly restrict buffer Results { float results[]; };

shared uvec4 windows[PARTS * PART];
shared float shares[SHARES * LINE];

Weights held[HELD == 1 ? MATRICES : 1];
Sums sums[FEATURES / N];
Inputs inputs[FEATURES / K];
float fetched[9];
float open_rows[5] = float[](0, 0, 0, 0, 0);
uvec4 upper_taps[2] = uvec4[](uvec4(0), uvec4(0)); // of each part's last column
uint lowest_tap[2] = uint[](0u, 0u);

Weights weights_at(int index)
{
    if (HELD == 1)
        return held[index];
    return stored_weights(index);
}

void fetch(ivec2 at)
{
    int first = min(at.y, size.y + 11) * map_pitch + min(at.x, size.x + 3);
    UNROLLED(i, 9)
        fetched[i] = luma[first + i];
}

float fetched_part(int i, int part)
{
    if (SPLIT == 0)
        return fetched[i];
    return part == 0 ? high_half(fetched[i]) : fetched[i] - high_half(fetched[i]);
}

void keep_part(int row, int part)
{
    uvec4 taps;
    UNROLLED(i, 4)
        taps[i] = packHalf2x16(vec2(fetched_part(2 * i, part), fetched_part(2 * i + 1, part)));
    float one = part == 0 ? 1.0 : 0.0;
    upper_taps[part] = upper_taps[part] >> 16 | uvec4(upper_taps[part].yzw, lowest_tap[part]) << 16;
    lowest_tap[part] = packHalf2x16(vec2(fetched_part(8, part), one));

    int window = part * PART + thread_index() * PIXEL, place = int(uint(row) % RING);
    windows[window + place] = taps;
    if (place == 0)
        windows[window + RING] = taps;
    windows[window + LAST_COLUMN] = upper_taps[part];
    windows[window + LAST_COLUMN + 1] = uvec4(lowest_tap[part], packHalf2x16(vec2(one, 0)), 0, 0);
}

void keep_fetched(int row)
{
    UNROLLED(part, PARTS)
        keep_part(row, part);
}

#if CONVERTS
void rectify(int channels)
{
    UNROLLED(block, channels / N) {
        inputs[block] = Inputs(sums[block]);
        UNROLLED(i, inputs[block].length())
            inputs[block][i] = max(inputs[block][i], float16_t(0));
    }
}
#else
const int PASSING_PIXEL = FEATURES / 8 + 1;

shared uvec4 passing[THREADS / LANES * M * PASSING_PIXEL];

void rectify(int channels)
{
    int own = int(gl_SubgroupID) * M * PASSING_PIXEL;
    UNROLLED(block, channels / N) {
        Outputs halves = Outputs(sums[block]);
        UNROLLED(i, halves.length())
            halves[i] = max(halves[i], float16_t(0));
        coopMatStore(halves, passing, own + block * (N / 8), PASSING_PIXEL, BY_ROWS);
    }
    synchronise_subgroup();
    UNROLLED(term, channels / K)
        coopMatLoad(inputs[term], passing, own + term * (K / 8), PASSING_PIXEL, BY_ROWS);
    synchronise_subgroup();
}
#endif

void add_layer(int first_matrix, int terms, int blocks)
{
    UNROLLED(term, terms)
        UNROLLED(block, blocks)
            sums[block] = coopMatMulAdd(inputs[term], weights_at(first_matrix + block * terms + term), sums[block]);
}

// For M pixels, whose windows begin at row `top`.
void find_shares(int first_pixel, int top)
{
    UNROLLED(block, FEATURES / N)
        sums[block] = Sums(0.0);
    UNROLLED(term, WINDOW / K) {
        int piece = term * (K / 8), place = piece < RING ? int(uint(top + piece) % RING) : piece + 1;
        UNROLLED(part, PARTS) {
            Inputs taps;
            coopMatLoad(taps, windows, part * PART + first_pixel * PIXEL + place, PIXEL, BY_ROWS);
            UNROLLED(block, FEATURES / N)
                sums[block] = coopMatMulAdd(taps, weights_at(block * (WINDOW / K) + term), sums[block]);
        }
    }
    rectify(FEATURES);

    UNROLLED(block, MAPS / N)
        sums[block] = stored_biases(block * N);
    add_layer(SECOND, FEATURES / K, MAPS / N);
    rectify(MAPS);

    UNROLLED(block, SHARES / N)
        sums[block] = Sums(0.0);
    add_layer(THIRD, MAPS / K, SHARES / N);
    UNROLLED(block, SHARES / N)
        coopMatStore(sums[block], shares, block * N * LINE + first_pixel, LINE, BY_COLUMNS);
}

void begin_window(ivec2 top)
{
    UNROLLED(part, PARTS)
        windows[part * PART + thread_index() * PIXEL + RING - 1] = uvec4(0);
    for (int row = 0; row < 9; row++) {
        fetch(top + ivec2(0, row));
        keep_fetched(row);
    }
}

// Returns the result four rows up, which is now complete.
float add_shares(int column, float bias)
{
    UNROLLED(i, 4)
        open_rows[4 - i] = open_rows[3 - i];
    open_rows[0] = bias;
    UNROLLED(tap, 25)
        open_rows[tap / 5] += shares[tap * LINE + column + tap % 5];
    return open_rows[4];
}

void main()
{
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(COLUMNS - 4, strip_rows);
    int height = min(strip_rows, size.y - corner.y);
    int kept_column = thread_index(), added_column = thread_index() - (THREADS - COLUMNS);
    bool keeps = kept_column < COLUMNS;
    bool adds = added_column >= 0 && added_column < min(COLUMNS - 4, size.x - corner.x);
    float bias = biases[MAPS];

    if (HELD == 1)
        UNROLLED(i, MATRICES)
            held[i] = stored_weights(i);
    if (keeps)
        begin_window(corner + ivec2(kept_column, 0));
    barrier();

    [[dont_unroll]] for (int y = 0; y < height + 4; y++) {
        if (keeps)
            fetch(corner + ivec2(kept_column, y + 9));
        find_shares(int(gl_SubgroupID) * M, y);
        barrier();

        if (keeps)
            keep_fetched(y + 9);
        if (adds) {
            float result = add_shares(added_column, bias);
            if (y >= 4)
                results[(corner.y + y - 4) * map_pitch + corner.x + added_column] = result;
        }
        barrier();
    }
}
