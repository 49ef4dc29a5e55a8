// One pass of an elementwise step, for some of its textures.

uniform Map maps[TARGETS];
uniform ivec2 offsets; // into the first operand and the second, both right and down

layout(std140) uniform Pass {
    vec4 constants[TARGETS];
    vec4 slopes[TARGETS];
};

#if HAS_OTHERS
uniform Map others[TARGETS];
#define SECOND(i) FETCH(others[i], at + offsets.y)
#else
#define SECOND(i) constants[i]
#endif

layout(location = 0) out Texel targets[TARGETS];

vec4 combined(vec4 a, vec4 b) { return MULTIPLIES == 1 ? a * b : a + b; }

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
#define VALUE(i) ended(combined(FETCH(maps[i], at + offsets.x), SECOND(i)), slopes[i])
#define WRITE(i) targets[i] = TEXEL(is_zeroed(at) ? vec4(0) : VALUE(i));
    EACH_TARGET(WRITE)
}
