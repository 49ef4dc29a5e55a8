// The second half of a convolution with one output. The pass before has found what each pixel gives at
// each tap of the kernel, as a channel apiece; this adds them up. That takes one fetch a tap, where
// convolving would take one a tap for every input texture.

uniform Map maps[INPUTS];

layout(std140) uniform Pass { vec4 bias, slope; };

layout(location = 0) out Texel target;

float shares_in(Map map, int first_tap)
{
    float sum = 0.0;
    for (int tap = first_tap; tap < min(first_tap + 4, KERNEL * KERNEL); tap++)
        sum += FETCH(map, ivec2(gl_FragCoord.xy) + ivec2(tap % KERNEL, tap / KERNEL))[tap % 4];
    return sum;
}

void main()
{
    vec4 sum = bias;
#define ADD(i) sum.x += shares_in(maps[i], 4 * i);
    EACH_INPUT(ADD)
    target = TEXEL(is_zeroed(ivec2(gl_FragCoord.xy)) ? vec4(0) : ended(sum, slope));
}
