// One pass of a layer: some of its input textures into some of its output textures, at four
// channels a texel. Blending adds up the passes that share outputs, so a sum is whole only when
// the next layer reads it, and that is where ReLU is applied.
//
// Samplers and outputs take only constant indices, hence the lists EACH_INPUT and EACH_TARGET.
precision highp float;
precision highp int;
precision highp sampler2D;

const int COMPONENTS = READS_LUMA == 1 ? 1 : 4;

uniform sampler2D maps[INPUTS];

layout(std140) uniform Pass {
    vec4 biases[TARGETS]; // zero in all but the first of the passes that share outputs
    vec4 weights[INPUTS * KERNEL * KERNEL * COMPONENTS * TARGETS];
};

layout(location = 0) out vec4 targets[TARGETS];

vec4 sums[TARGETS];

void add_texel(vec4 texel, int tap)
{
    if (READS_LUMA == 0)
        texel = max(texel, 0.0);
    for (int component = 0; component < COMPONENTS; component++)
        for (int target = 0; target < TARGETS; target++)
            sums[target] += texel[component] *
                            weights[(tap * COMPONENTS + component) * TARGETS + target];
}

void main()
{
    for (int target = 0; target < TARGETS; target++)
        sums[target] = biases[target];

    for (int y = 0; y < KERNEL; y++) {
        for (int x = 0; x < KERNEL; x++) {
            ivec2 at = ivec2(gl_FragCoord.xy) + ivec2(x, y);
#define ADD(i) add_texel(texelFetch(maps[i], at, 0), (i * KERNEL + y) * KERNEL + x);
            EACH_INPUT(ADD)
        }
    }

#define WRITE(i) targets[i] = sums[i];
    EACH_TARGET(WRITE)
}
