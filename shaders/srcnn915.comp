// All three layers of a 9-1-5 network, with no map ever leaving the registers.
//
// A vec4 of pixels is a quad: a 2x2 block, row by row. Each thread takes one quad through the first
// two layers. The last layer would need the neighbours' maps, so it works backwards: the thread
// spreads its quad's shares over the 3x3 quads that they reach. A group adds those up into a patch
// two quads larger than itself, and finish.comp adds the patches where they overlap.

// NVIDIA ignores `#pragma unroll`, and an array in a loop that is not unrolled leaves the registers.
#pragma optionNV(unroll all)

const int FEATURES = 64, MAPS = 32;
const int PATCH = GROUP + 2;

// The weights, as srcnn915.c packs them. Filters of 81 and 25 taps each leave one tap over, which
// pairs up with the bias. That way everything fits in the 32 KB that OpenGL promises.
const int FEATURE_SIZE = 80 / 4 + MAPS / 4; // its filter, then its weight in each map
const int MAP_SIZE = 24 / 4;                // its filter in the last layer
const int MAPS_START = FEATURES * FEATURE_SIZE;
const int VECTORS = MAPS_START + MAPS * MAP_SIZE;

layout(local_size_x = GROUP, local_size_y = GROUP) in;
layout(std430, binding = 1) readonly restrict buffer Luma { vec2 luma_pairs[]; };
layout(std430, binding = 2) writeonly restrict buffer Patches { vec4 patches[]; };
layout(std430, binding = 3) readonly restrict buffer Weights {
    vec4 stored_vectors[VECTORS];
    vec2 stored_leftovers[FEATURES + MAPS];
};

uniform ivec2 plane_size;
uniform int first_group_row;
uniform int feature_count = FEATURES; // a uniform, so that its loop stays a loop

shared vec4 vectors[VECTORS]; // the weights, and in the end the patch
shared vec2 leftovers[FEATURES + MAPS];

float window[10 * 10];
vec4 maps[MAPS];
float spread[6 * 6];

#define QUAD(array, width, at) vec4(array[at], array[at + 1], array[at + width], array[at + width + 1])

void load_weights(int thread)
{
    for (int i = 0; i < VECTORS; i += GROUP * GROUP)
        if (i + thread < VECTORS)
            vectors[i + thread] = stored_vectors[i + thread];
    if (thread < FEATURES + MAPS)
        leftovers[thread] = stored_leftovers[thread];
}

void load_window()
{
    int pitch = plane_size.x / 2;
    int row = first_group_row * GROUP + int(gl_GlobalInvocationID.y);
    int corner = 2 * row * pitch + int(gl_GlobalInvocationID.x);
    for (int y = 0; y < 10; y++) {
        for (int x = 0; x < 5; x++) {
            vec2 pair = luma_pairs[corner + y * pitch + x];
            window[y * 10 + 2 * x] = pair.x;
            window[y * 10 + 2 * x + 1] = pair.y;
        }
    }
}

vec4 first_layer(int feature)
{
    vec2 leftover = leftovers[feature];
    vec4 sum = leftover.x * QUAD(window, 10, 88) + leftover.y;
    for (int v = 0; v < 80 / 4; v++) {
        vec4 weights = vectors[feature * FEATURE_SIZE + v];
        for (int i = 0; i < 4; i++) {
            int tap = 4 * v + i, at = tap / 9 * 10 + tap % 9;
            sum = fma(vec4(weights[i]), QUAD(window, 10, at), sum);
        }
    }
    return max(sum, 0.0);
}

void add_to_second_layer(int feature, vec4 value)
{
    for (int v = 0; v < MAPS / 4; v++) {
        vec4 weights = vectors[feature * FEATURE_SIZE + 80 / 4 + v];
        for (int i = 0; i < 4; i++)
            maps[4 * v + i] = fma(vec4(weights[i]), value, maps[4 * v + i]);
    }
}

void spread_tap(int tap, float weight, vec4 value)
{
    int at = (4 - tap / 5) * 6 + 4 - tap % 5;
    for (int i = 0; i < 4; i++)
        spread[at + i / 2 * 6 + i % 2] += weight * value[i];
}

void spread_third_layer(int map)
{
    vec2 leftover = leftovers[FEATURES + map];
    vec4 value = max(maps[map] + leftover.y, 0.0);
    for (int v = 0; v < MAP_SIZE; v++) {
        vec4 weights = vectors[MAPS_START + map * MAP_SIZE + v];
        for (int i = 0; i < 4; i++)
            spread_tap(4 * v + i, weights[i], value);
    }
    spread_tap(24, leftover.x, value);
}

void synchronise()
{
    memoryBarrierShared();
    barrier();
}

void write_patch(int thread)
{
    for (int i = 0; i < PATCH * PATCH; i += GROUP * GROUP)
        vectors[i + thread] = vec4(0);
    synchronise();

    // In any one lap, no two threads add to the same quad.
    int corner = int(gl_LocalInvocationID.y) * PATCH + int(gl_LocalInvocationID.x);
    for (int lap = 0; lap < 9; lap++) {
        int x = lap % 3, y = lap / 3, at = 2 * (y * 6 + x);
        vectors[corner + y * PATCH + x] += QUAD(spread, 6, at);
        synchronise();
    }

    int row = first_group_row + int(gl_WorkGroupID.y);
    int start = (row * int(gl_NumWorkGroups.x) + int(gl_WorkGroupID.x)) * PATCH * PATCH;
    for (int i = 0; i < PATCH * PATCH; i += GROUP * GROUP)
        if (i + thread < PATCH * PATCH)
            patches[start + i + thread] = vectors[i + thread];
}

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    load_weights(thread);
    load_window();
    for (int map = 0; map < MAPS; map++)
        maps[map] = vec4(0);
    for (int i = 0; i < 6 * 6; i++)
        spread[i] = 0.0;
    synchronise();

    for (int feature = 0; feature < feature_count; feature++)
        add_to_second_layer(feature, first_layer(feature));

    // The patch takes the place of the features' weights, but not of the maps'.
    synchronise();
    for (int map = 0; map < MAPS; map++)
        spread_third_layer(map);
    write_patch(thread);
}
