/* The work that takes each sample by itself. It is included with a kernel, so that the compiler
 * vectorises these loops for the same instruction set. */
#include <stdint.h>
#include <string.h>

/* Far enough for any curve, and short of subnormal numbers. */
static const float FARTHEST = 60;

/* To within a few units in the last place. The C library's would not be vectorised. */
static inline float exponential(float x)
{
    const float rounder = 0x1.8p23f; /* adding it leaves a whole number in the lowest bits */
    const float log2_e = 1.44269504f, ln2_high = 0.693359375f, ln2_low = -2.12194440e-4f;
    x = x < -FARTHEST ? -FARTHEST : x;
    x = x > FARTHEST ? FARTHEST : x;
    float rounded = x * log2_e + rounder, whole = rounded - rounder;
    float r = x - whole * ln2_high - whole * ln2_low;
    float square = r * r; /* in pairs of terms, which need not wait for each other */
    float series =
        (1 + r) + square * ((1 / 2.f + r * (1 / 6.f)) +
                            square * (1 / 24.f + r * (1 / 120.f) + square * (1 / 720.f)));

    uint32_t bits;
    float power_of_two;
    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + 127) << 23;
    memcpy(&power_of_two, &bits, sizeof bits);
    return series * power_of_two;
}

TARGET static void apply_curve(curve kind, float *row, size_t width)
{
    if (kind == SIGMOID)
        for (size_t x = 0; x < width; x++)
            row[x] = 1 / (1 + exponential(-row[x]));
    if (kind == SILU)
        for (size_t x = 0; x < width; x++)
            row[x] = (row[x] < -FARTHEST ? 0 : row[x]) / (1 + exponential(-row[x]));
    if (kind == TANH)
        for (size_t x = 0; x < width; x++)
            row[x] = 2 / (1 + exponential(-2 * row[x])) - 1;
}

TARGET static void end_row(const ending *end, int channel, float *row, int width)
{
    size_t padded = (size_t)round_up(width, KERNEL_SPAN);
    float slope = end->slopes ? end->slopes[channel] : 1, low = end->low, high = end->high;
    if (end->slopes || low > -FLT_MAX || high < FLT_MAX) {
        for (size_t x = 0; x < padded; x++) {
            float sloped = row[x] * (row[x] < 0 ? slope : 1);
            float raised = sloped > low ? sloped : low;
            row[x] = raised < high ? raised : high;
        }
    }
    apply_curve(end->curve, row, padded);
}

TARGET static void combine_rows(const combination *call)
{
    const float *restrict a = call->first, *restrict b = call->second;
    float *restrict row = call->row, constant = call->constant;
    size_t padded = (size_t)round_up(call->width, KERNEL_SPAN);
    if (call->op == ADD)
        for (size_t x = 0; x < padded; x++)
            row[x] = a[x] + (b ? b[x] : constant);
    else
        for (size_t x = 0; x < padded; x++)
            row[x] = a[x] * (b ? b[x] : constant);
}
