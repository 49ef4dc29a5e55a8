// The second half of a convolution with one output. The pass before has found what each pixel gives at
// each tap of the kernel, as a channel apiece; this adds them up. That takes one fetch a tap, where
// convolving would take one a tap for every input texture.
precision highp sampler2D;

uniform sampler2D maps[INPUTS];

layout(std140) uniform Pass { vec4 bias, slope; };

layout(location = 0) out vec4 target;

float shares_in(sampler2D map, int first_tap)
{
    float sum = 0.0;
    for (int tap = first_tap; tap < min(first_tap + 4, KERNEL * KERNEL); tap++)
        sum += texelFetch(map, ivec2(gl_FragCoord.xy) + ivec2(tap % KERNEL, tap / KERNEL), 0)[tap % 4];
    return sum;
}

void main()
{
    target = bias;
#define ADD(i) target.x += shares_in(maps[i], 4 * i);
    EACH_INPUT(ADD)
    target = is_zeroed(ivec2(gl_FragCoord.xy)) ? vec4(0) : ended(target, slope);
}
