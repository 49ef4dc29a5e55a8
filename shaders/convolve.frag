// One pass of a convolution: some of its input textures into some of its output textures, at four
// channels a texel. Of the passes that share outputs, each adds the sums of the one before, which
// are its `others`, and only the last has an ending.
//
// Samplers and outputs take only constant indices, hence the lists EACH_INPUT and EACH_TARGET.

uniform Map maps[INPUTS];
uniform ivec2 offsets; // the first is into the maps, both right and down

#if HAS_OTHERS
uniform Map others[TARGETS];
#define TOTAL(i) (sums[i] + FETCH(others[i], pixel))
#else
#define TOTAL(i) sums[i]
#endif

layout(std140) uniform Pass {
    vec4 biases[TARGETS]; // zero in all but the first of the passes that share outputs
    vec4 slopes[TARGETS];
    vec4 weights[INPUTS * KERNEL * KERNEL * COMPONENTS * TARGETS];
};

layout(location = 0) out Texel targets[TARGETS];

vec4 sums[TARGETS];

void add_texel(vec4 texel, int tap)
{
    for (int component = 0; component < COMPONENTS; component++)
        for (int target = 0; target < TARGETS; target++)
            sums[target] += texel[component] *
                            weights[(tap * COMPONENTS + component) * TARGETS + target];
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    for (int target = 0; target < TARGETS; target++)
        sums[target] = biases[target];

    for (int y = 0; y < KERNEL; y++) {
        for (int x = 0; x < KERNEL; x++) {
            ivec2 at = pixel + offsets.x + ivec2(x, y);
#define ADD(i) add_texel(FETCH(maps[i], at), (i * KERNEL + y) * KERNEL + x);
            EACH_INPUT(ADD)
        }
    }

#define WRITE(i) targets[i] = TEXEL(is_zeroed(pixel) ? vec4(0) : ended(TOTAL(i), slopes[i]));
    EACH_TARGET(WRITE)
}
