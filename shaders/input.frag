// The network's input: the source or its enlargement, as luma or in colour.
uniform ivec2 origin;

layout(location = 0) out Texel map;

void main() { map = TEXEL(vec4(network_input(origin + ivec2(gl_FragCoord.xy)), 0)); }
