// Makes the result from the network's output. Each draw serves a run of a cell's pixels for which
// every colour's channel stays within one texture.
uniform ivec2 origin;
uniform Map maps[COLOURS];
uniform ivec2 run; // of the first colour's channels: where it starts, and where the next does

#if FLOAT_RESULT
layout(location = 0) out Texel colour;
#define COLOUR TEXEL
#else
layout(location = 0) out vec4 colour;
#define COLOUR vec4
#endif

#define OUTPUT(i) FETCH(maps[i], pixel / CELL)[channel_of(i, pixel) % 4]

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (channel_of(0, pixel) < run.x || channel_of(0, pixel) >= run.y)
        discard;
#if COLOURS == 3
    vec3 outputs = vec3(OUTPUT(0), OUTPUT(1), OUTPUT(2));
#else
    vec3 outputs = vec3(OUTPUT(0));
#endif
    colour = COLOUR(vec4(finished(origin + pixel, bicubic(origin + pixel, SCALE), outputs), 1));
}
