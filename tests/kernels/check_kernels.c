/* Holds each CPU kernel to the plain sums that it stands for, in double precision. The kernels
 * share templates, so none could vouch for another. It needs no library, and cross-compiles in a
 * line. */
#include "engine/cpu/packing.h"
#include "engine/winograd.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum {
    CHANNELS = 20,
    TAPS = 3 * CHANNELS,
    WIDEST = 2 * PAIR_SPAN,
    PITCH = WIDEST + KERNEL_OVERRUN
};
enum { MAP_SIZE = CHANNELS * PITCH, ROUNDS = 200 };

static float inputs[4][MAP_SIZE], outputs[2][MAP_SIZE]; /* rows, of every channel */
static float weights[CHANNELS * CHANNELS * 9], biases[CHANNELS];

static int random_below(int limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)limit);
}

static void fill(float *values, size_t count, float size)
{
    for (size_t i = 0; i < count; i++)
        values[i] = size * ((float)random_below(2001) / 1000 - 1);
}

static bool agrees(float found, double sum, bool relu, float size)
{
    return fabs(found - (relu ? fmax(sum, 0) : sum)) <= 1e-4 * size;
}

static bool check_rows(const kernel *code, kernel_call row_call, float size)
{
    static float room[CHANNELS * (1 + TAPS)];
    const float *taps[TAPS];
    call packed = {.tap_count = 1 + random_below(TAPS), .weights = room};
    int count = row_call.block_count * KERNEL_BLOCK;
    for (int i = 0; i < packed.tap_count; i++)
        taps[i] = inputs[0] + random_below(MAP_SIZE - WIDEST);
    for (int output = 0; output < count; output++) {
        *packed_weight(&packed, output, BIAS) = biases[output];
        for (int i = 0; i < packed.tap_count; i++)
            *packed_weight(&packed, output, i) = weights[output * TAPS + i];
    }
    row_call.taps = taps;
    row_call.tap_count = packed.tap_count;
    row_call.weights = room;
    row_call.rows = outputs[0];
    code->run(&row_call);

    for (int output = 0; output < count; output++) {
        for (int x = 0; x < row_call.width; x++) {
            double sum = biases[output];
            for (int i = 0; i < packed.tap_count; i++)
                sum += (double)weights[output * TAPS + i] * taps[i][x];
            if (!agrees(outputs[0][output * PITCH + x], sum, row_call.relu, size))
                return false;
        }
    }
    return true;
}

static void pack_line(const call *packed, const node *layer, int down, int across)
{
    bool has_bias = down == PAIR_BIAS_LINE && across == PAIR_BIAS_LINE;
    for (int output = 0; output < layer->outputs; output++) {
        *packed_weight(packed, output, BIAS) = has_bias ? layer->constants[output] : 0;
        for (int input = 0; input < layer->inputs; input++)
            *packed_weight(packed, output, input) =
                square_weight(layer, output, input, down, across);
    }
}

static double convolved(const node *layer, int output, int y, int x)
{
    double sum = layer->constants[output];
    for (int input = 0; input < layer->inputs; input++)
        for (int down = 0; down < 3; down++)
            for (int across = 0; across < 3; across++)
                sum += (double)node_weight(layer, output, input, down, across) *
                       inputs[y + down][input * PITCH + x + across];
    return sum;
}

/* Winograd's three transforms, of weights, inputs and outputs, against a direct convolution. */
static bool check_pair(const kernel *code, kernel_call like, float size)
{
    static float room[PAIR_LINES * PAIR_LINES][CHANNELS * (1 + CHANNELS)];
    static float scratch[CHANNELS * (MIXED_PITCH + PRODUCT_PITCH)];
    const float *taps[CHANNELS];
    node layer = convolution_of(0, 1 + random_below(CHANNELS), like.block_count * KERNEL_BLOCK, 3);
    layer.weights = weights;
    layer.constants = biases;
    pair_call pair = {.inputs = {inputs[0], inputs[1], inputs[2], inputs[3]},
                      .channels = layer.inputs,
                      .block_count = like.block_count,
                      .relu = like.relu,
                      .width = like.width,
                      .outputs = {outputs[0], outputs[1]},
                      .pitch = PITCH,
                      .tap_scratch = taps,
                      .scratch = scratch};
    for (int line = 0; line < COUNT_OF(room); line++) {
        pack_line(&(call){.tap_count = layer.inputs, .weights = room[line]}, &layer,
                  line / PAIR_LINES, line % PAIR_LINES);
        pair.weights[line] = room[line];
    }
    code->run_pair(&pair);

    for (int output = 0; output < layer.outputs; output++)
        for (int y = 0; y < 2; y++)
            for (int x = 0; x < pair.width; x++)
                if (!agrees(outputs[y][output * PITCH + x], convolved(&layer, output, y, x),
                            pair.relu, size))
                    return false;
    return true;
}

static double exactly_ended(const ending *end, double x)
{
    x = fmin(fmax(x < 0 && end->slopes ? x * end->slopes[0] : x, end->low), end->high);
    double sigmoid = 1 / (1 + exp(-x));
    const double curved[] = {
        [NO_CURVE] = x, [SIGMOID] = sigmoid, [SILU] = x * sigmoid, [TANH] = tanh(x)};
    return curved[end->curve];
}

static bool check_elementwise(const kernel *code, int width)
{
    float *row = outputs[0], slope = weights[0];
    combination both = {.op = random_below(2) ? ADD : MULTIPLY,
                        .first = inputs[0],
                        .second = random_below(2) ? weights + 2 : NULL,
                        .constant = 20 * weights[1],
                        .row = row,
                        .width = width};
    ending end = random_below(2) ? NO_ENDING : (ending){.low = -0.25f, .high = 3};
    end.slopes = random_below(2) ? &slope : NULL;
    end.curve = (curve)random_below(TANH + 1);
    code->combine_rows(&both);
    code->end_row(&end, 0, row, width);
    for (int x = 0; x < width; x++) {
        float second = both.second ? both.second[x] : both.constant;
        double exact =
            exactly_ended(&end, both.op == ADD ? both.first[x] + second : both.first[x] * second);
        if (!(fabs(row[x] - exact) <= 1e-6 * (1 + fabs(exact))))
            return false;
    }
    return true;
}

static bool check(const kernel *code)
{
    static const float sizes[] = {0, 1e-20f, 1, 1e20f};
    for (int round = 0; round < ROUNDS; round++) {
        float size = sizes[round % 4];
        for (int y = 0; y < COUNT_OF(inputs); y++)
            fill(inputs[y], MAP_SIZE, size);
        fill(weights, COUNT_OF(weights), 1);
        fill(biases, COUNT_OF(biases), size);
        kernel_call shape = {.pitch = PITCH};
        shape.block_count = 1 + random_below(CHANNELS / KERNEL_BLOCK);
        shape.relu = random_below(2);
        shape.width = 1 + random_below(WIDEST);
        if (!check_rows(code, shape, size) || !check_pair(code, shape, size) ||
            !check_elementwise(code, shape.width))
            return false;
    }
    return true;
}

int main(void)
{
    int failures = 0;
    for (const kernel *const *code = cpu_kernels; *code; code++) {
        if (!(*code)->is_supported()) {
            printf("%s: not on this processor\n", (*code)->name);
            continue;
        }
        bool passed = check(*code);
        printf("%s: %s\n", (*code)->name, passed ? "passed" : "FAILED");
        failures += !passed;
    }
    return failures > 0;
}
