// One pass of an elementwise step, for some of its textures.
precision highp sampler2D;

uniform sampler2D maps[TARGETS];
uniform ivec2 offsets; // into the first operand and the second, both right and down

layout(std140) uniform Pass {
    vec4 constants[TARGETS];
    vec4 slopes[TARGETS];
};

#if HAS_OTHERS
uniform sampler2D others[TARGETS];
#define SECOND(i) texelFetch(others[i], at + offsets.y, 0)
#else
#define SECOND(i) constants[i]
#endif

layout(location = 0) out vec4 targets[TARGETS];

vec4 combined(vec4 a, vec4 b) { return MULTIPLIES == 1 ? a * b : a + b; }

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
#define VALUE(i) ended(combined(texelFetch(maps[i], at + offsets.x, 0), SECOND(i)), slopes[i])
#define WRITE(i) targets[i] = is_zeroed(at) ? vec4(0) : VALUE(i);
    EACH_TARGET(WRITE)
}
