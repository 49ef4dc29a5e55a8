#include "engine/vulkan/centres.h"

#include "base/memory.h"
#include "engine/vulkan/weights.h"

#include <stdlib.h>

/* Black and white, a bit for each pixel of a square that repeats without end. Half are white. */
enum { SIDE = 6, PIXELS = SIDE * SIDE };
static const uint64_t NOISE = 0x9C4B62D1E;

typedef struct maps {
    float of[MAX_CHANNELS][PIXELS];
} maps;

bool can_be_centred(const network *net)
{
    for (int i = 1; i < net->node_count; i++)
        if (net->nodes[i].ending.curve != NO_CURVE)
            return false;
    return network_is_chain(net) && !net->zero_border && !net->reads_enlarged;
}

static void add_tap(const node *conv, int input, int tap, const maps *from, maps *sums)
{
    int y = tap / conv->kernel, x = tap % conv->kernel;
    float moved[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        moved[i] = from->of[input][(i / SIDE + y) % SIDE * SIDE + (i + x) % SIDE];
    for (int output = 0; output < conv->outputs; output++) {
        float weight = node_weight(conv, output, input, y, x);
        for (int i = 0; i < PIXELS; i++)
            sums->of[output][i] += weight * moved[i];
    }
}

/* A centre is a half, so that ReLU's zeros stay exact. */
static void run_layer(const node *conv, const maps *from, maps *to, channel_values *means)
{
    memset(to, 0, sizeof *to);
    for (int input = 0; input < conv->inputs; input++)
        for (int tap = 0; tap < conv->kernel * conv->kernel; tap++)
            add_tap(conv, input, tap, from, to);
    for (int output = 0; output < conv->outputs; output++) {
        float *map = to->of[output], total = 0;
        for (int i = 0; i < PIXELS; i++) {
            map[i] = (float)after_ending(&conv->ending, output, map[i] + conv->constants[output]);
            total += map[i];
        }
        means->of[output] = high_part(total / PIXELS);
    }
}

channel_values *find_centres(const network *net, srcnn_error *error)
{
    channel_values *centres = allocate((size_t)net->node_count, sizeof *centres, error);
    maps *both = centres ? allocate(2, sizeof *both, error) : NULL;
    if (!both) {
        free(centres);
        return NULL;
    }
    for (int colour = 0; colour < network_colours(net); colour++)
        for (int i = 0; i < PIXELS; i++)
            both[0].of[colour][i] = (float)(NOISE >> i & 1);
    for (int i = 1; i < net->node_count - 1; i++)
        run_layer(&net->nodes[i], &both[(i - 1) % 2], &both[i % 2], &centres[i]);
    free(both);
    return centres;
}

float centred_bias(const node *conv, const channel_values *centres, int output)
{
    double sum = conv->constants[output];
    for (int input = 0; input < conv->inputs; input++)
        for (int tap = 0; tap < conv->kernel * conv->kernel; tap++)
            sum += (double)centres->of[input] *
                   node_weight(conv, output, input, tap / conv->kernel, tap % conv->kernel);
    return (float)sum;
}
