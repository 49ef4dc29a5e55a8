#include "unit.h"

#include "engine/cpu/kernel.h"

#include <math.h>

enum { MOST_TAPS = 90, MOST_BLOCKS = 5, PITCH = 3 * KERNEL_SPAN };
enum { MOST_CHANNELS = MOST_BLOCKS * KERNEL_BLOCK };

static void fill(float *values, int count, float size)
{
    for (int i = 0; i < count; i++)
        values[i] = size * (random_unit() - 0.5f);
}

static void compare_with_twin(const kernel *code, float size)
{
    static float inputs[MOST_TAPS + PITCH], weights[MOST_CHANNELS * (1 + MOST_TAPS)];
    static float expected[MOST_CHANNELS * PITCH], found[MOST_CHANNELS * PITCH];
    fill(inputs, COUNT_OF(inputs), size);
    fill(weights, COUNT_OF(weights), 1);
    const float *rows[MOST_TAPS];
    for (int i = 0; i < MOST_TAPS; i++)
        rows[i] = inputs + random_below(MOST_TAPS);
    kernel_call call = {.taps = rows, .weights = weights, .rows = expected, .pitch = PITCH};
    call.tap_count = 1 + random_below(MOST_TAPS);
    call.block_count = 1 + random_below(MOST_BLOCKS);
    call.relu = random_below(2);
    call.width = 1 + random_below(PITCH);
    kernel_portable(&call);
    call.rows = found;
    code->run(&call);
    for (int channel = 0; channel < call.block_count * KERNEL_BLOCK; channel++)
        for (int i = channel * PITCH; i < channel * PITCH + call.width; i++)
            assert_true(fabsf(found[i] - expected[i]) <= 1e-5f * (1 + size));
}

TEST(every_kernel_matches_its_plain_twin)
{
    static const float sizes[] = {0, 1e-20f, 1, 1e20f};
    for (const kernel *code = cpu_kernels; code->name; code++)
        for (int round = 0; code->is_supported() && round < 100; round++)
            compare_with_twin(code, sizes[round % COUNT_OF(sizes)]);
}

int test_kernels(void)
{
    const struct CMUnitTest kernels[] = {cmocka_unit_test(every_kernel_matches_its_plain_twin)};
    return cmocka_run_group_tests(kernels, NULL, NULL);
}
