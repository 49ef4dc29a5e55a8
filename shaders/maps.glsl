// How fragment shaders read and write the network's maps. OpenGL ES need not render to floats, but
// it must to integers, which hold them exactly where the maps are PACKED.
#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;
#endif

#if PACKED
#define Map usampler2D
#define Texel uvec4
#define FETCH(map, at) uintBitsToFloat(texelFetch(map, at, 0))
#define TEXEL(values) floatBitsToUint(values)
#else
#define Map sampler2D
#define Texel vec4
#define FETCH(map, at) texelFetch(map, at, 0)
#define TEXEL(values) (values)
#endif
