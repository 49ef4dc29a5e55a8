// Makes the result from the network's output. Each draw serves a run of a cell's pixels for which
// every colour's channel stays within one texture.
uniform ivec2 origin;
uniform sampler2D maps[COLOURS];
uniform ivec2 run; // of the first colour's channels: where it starts, and where the next does

layout(location = 0) out vec4 colour;

#define FETCH(i) texelFetch(maps[i], pixel / CELL, 0)[channel_of(i, pixel) % 4]

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (channel_of(0, pixel) < run.x || channel_of(0, pixel) >= run.y)
        discard;
#if COLOURS == 3
    vec3 outputs = vec3(FETCH(0), FETCH(1), FETCH(2));
#else
    vec3 outputs = vec3(FETCH(0));
#endif
    colour = vec4(finished(origin + pixel, outputs), 1);
}
