// The network's input: the source or its enlargement, as luma or in colour.
uniform ivec2 origin;

layout(location = 0) out vec4 map;

void main() { map = vec4(network_input(origin + ivec2(gl_FragCoord.xy)), 0); }
