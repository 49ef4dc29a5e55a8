// Enlarges the source and takes its Y: the network's input.
uniform ivec2 origin;

layout(location = 0) out vec4 luma;

void main() { luma = vec4(network_input(origin + ivec2(gl_FragCoord.xy))); }
