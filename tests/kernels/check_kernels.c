/* Holds each CPU kernel to its plain C twin. It needs no library, so it cross-compiles in a line.
 */
#include "engine/cpu/kernel.h"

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

static float inputs[4][MAP_SIZE], weights[4][CHANNELS * (1 + TAPS)];
static float outputs[2][2][MAP_SIZE]; /* the twin's two rows, and the kernel's */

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

static bool outputs_agree(int row, int block_count, int width, float size)
{
    for (int channel = 0; channel < block_count * KERNEL_BLOCK; channel++)
        for (int i = channel * PITCH; i < channel * PITCH + width; i++)
            if (!(fabsf(outputs[0][row][i] - outputs[1][row][i]) <= 1e-4f * (1 + size)))
                return false;
    return true;
}

static bool check_rows(const kernel *code, kernel_call call, float size)
{
    const float *taps[TAPS];
    for (int i = 0; i < TAPS; i++)
        taps[i] = inputs[0] + random_below(MAP_SIZE - WIDEST);
    call.taps = taps;
    call.tap_count = 1 + random_below(TAPS);
    for (int i = 0; i < 2; i++) {
        call.rows = outputs[i][0];
        (i == 0 ? &kernel_portable : code)->run(&call);
    }
    return outputs_agree(0, call.block_count, call.width, size);
}

static bool check_pair(const kernel *code, kernel_call like, float size)
{
    static float scratch[CHANNELS * (MIXED_PITCH + PRODUCT_PITCH)];
    const float *taps[TAPS];
    pair_call call = {.inputs = {inputs[0], inputs[1], inputs[2], inputs[3]},
                      .channels = 1 + random_below(CHANNELS),
                      .block_count = like.block_count,
                      .relu = like.relu,
                      .width = like.width,
                      .pitch = PITCH,
                      .tap_scratch = taps,
                      .scratch = scratch};
    for (size_t line = 0; line < 16; line++)
        call.weights[line] = weights[line % 4] + line;
    for (int i = 0; i < 2; i++) {
        call.outputs[0] = outputs[i][0];
        call.outputs[1] = outputs[i][1];
        (i == 0 ? &kernel_portable : code)->run_pair(&call);
    }
    return outputs_agree(0, call.block_count, call.width, size) &&
           outputs_agree(1, call.block_count, call.width, size);
}

static double exactly_ended(const ending *end, double x)
{
    x = fmin(fmax(x < 0 && end->slopes ? x * end->slopes[0] : x, end->low), end->high);
    double sigmoid = 1 / (1 + exp(-x));
    const double curved[] = {
        [NO_CURVE] = x, [SIGMOID] = sigmoid, [SILU] = x * sigmoid, [TANH] = tanh(x)};
    return curved[end->curve];
}

/* All kernels share this code, so the C library is its twin. */
static bool check_elementwise(const kernel *code, int width)
{
    float *row = outputs[1][0], slope = weights[0][0];
    combination call = {.op = random_below(2) ? ADD : MULTIPLY,
                        .first = inputs[0],
                        .second = random_below(2) ? weights[1] : NULL,
                        .constant = 20 * weights[0][1],
                        .row = row,
                        .width = width};
    ending end = random_below(2) ? NO_ENDING : (ending){.low = -0.25f, .high = 3};
    end.slopes = random_below(2) ? &slope : NULL;
    end.curve = (curve)random_below(TANH + 1);
    code->combine_rows(&call);
    code->end_row(&end, 0, row, width);
    for (int x = 0; x < width; x++) {
        float second = call.second ? call.second[x] : call.constant;
        double exact =
            exactly_ended(&end, call.op == ADD ? call.first[x] + second : call.first[x] * second);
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
        for (int line = 0; line < 4; line++) {
            fill(inputs[line], MAP_SIZE, size);
            fill(weights[line], sizeof weights[0] / sizeof(float), 1);
        }
        kernel_call call = {.weights = weights[0], .pitch = PITCH};
        call.block_count = 1 + random_below(CHANNELS / KERNEL_BLOCK);
        call.relu = random_below(2);
        call.width = 1 + random_below(WIDEST);
        if (!check_rows(code, call, size) || !check_pair(code, call, size) ||
            !check_elementwise(code, call.width))
            return false;
    }
    return true;
}

int main(void)
{
    int failures = 0;
    for (const kernel *const *code = cpu_kernels; *code; code++) {
        bool supported = (*code)->is_supported(), failed = supported && !check(*code);
        printf("%s: %s\n", (*code)->name,
               failed      ? "FAILED"
               : supported ? "passed"
                           : "not on this processor");
        failures += failed;
    }
    return failures > 0;
}
