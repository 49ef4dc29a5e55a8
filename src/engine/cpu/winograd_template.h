/* Winograd's F(2x2, 3x3), on top of a kernel's run(). It is included after that, so that the
 * compiler vectorises these loops for the same instruction set.
 *
 * The larger F(4, 3) would save more, but its rounding mixes in pixels that are out of reach, and
 * results would then depend on where tiles end. */

/* The four lines of pair `i`, from its four inputs along the row. */
static inline void mix_along(float *mixed, size_t i, float a, float b, float c, float d)
{
    mixed[i] = a - c;
    mixed[i + KERNEL_SPAN] = b + c;
    mixed[i + (size_t)2 * KERNEL_SPAN] = c - b;
    mixed[i + (size_t)3 * KERNEL_SPAN] = b - d;
}

/* One line down the columns, and then all four lines along the row. */
TARGET static void mix_inputs(const pair_call *call, int down, size_t x, float *restrict mixed)
{
    static const int first[] = {0, 1, 2, 1}, second[] = {2, 2, 1, 3};
    const float *a = call->inputs[first[down]] + x, *b = call->inputs[second[down]] + x;
    float sign = down == 1 ? 1 : -1;
    for (int c = 0; c < call->channels; c++) {
#ifdef SHIFTED_LOADS_STALL
        float here[PAIR_SPAN], next[PAIR_SPAN];
        for (size_t i = 0; i < PAIR_SPAN; i++) {
            here[i] = a[i] + sign * b[i];
            next[i] = a[i + 2] + sign * b[i + 2];
        }
        for (size_t i = 0; i < KERNEL_SPAN; i++)
            mix_along(mixed, i, here[2 * i], here[2 * i + 1], next[2 * i], next[2 * i + 1]);
#else
        float line[PAIR_SPAN + 2], even[KERNEL_SPAN + 1], odd[KERNEL_SPAN + 1];
        for (size_t i = 0; i < PAIR_SPAN + 2; i++)
            line[i] = a[i] + sign * b[i];
        for (size_t i = 0; i <= KERNEL_SPAN; i++) {
            even[i] = line[2 * i];
            odd[i] = line[2 * i + 1];
        }
        for (size_t i = 0; i < KERNEL_SPAN; i++)
            mix_along(mixed, i, even[i], odd[i], even[i + 1], odd[i + 1]);
#endif
        a += call->pitch, b += call->pitch, mixed += MIXED_PITCH;
    }
}

/* The first or second of a pair, from its four lines, which lie `step` apart. */
static inline float unmix(int second, const float *lines, size_t step)
{
    return second ? lines[step] - lines[2 * step] - lines[3 * step]
                  : lines[0] + lines[step] + lines[2 * step];
}

TARGET static void mix_outputs(const pair_call *call, const float *restrict products,
                               float *restrict upper, float *restrict lower)
{
    float lowest = call->relu ? 0 : -INFINITY;
    for (int c = 0; c < call->block_count * KERNEL_BLOCK; c++) {
        float rows[2][4 * KERNEL_SPAN];
        for (size_t i = 0; i < (size_t)4 * KERNEL_SPAN; i++)
            for (int y = 0; y < 2; y++)
                rows[y][i] = unmix(y, products + i, (size_t)4 * KERNEL_SPAN);
        for (size_t i = 0; i < KERNEL_SPAN; i++) {
            for (int x = 0; x < 2; x++) {
                float above = unmix(x, rows[0] + i, KERNEL_SPAN);
                float below = unmix(x, rows[1] + i, KERNEL_SPAN);
                upper[2 * i + x] = above > lowest ? above : lowest;
                lower[2 * i + x] = below > lowest ? below : lowest;
            }
        }
        products += PRODUCT_PITCH, upper += call->pitch, lower += call->pitch;
    }
}

/* A short stretch at a time, so that what is mixed stays in the cache. */
TARGET static void run_pair(const pair_call *call)
{
    float *mixed = call->scratch, *products = mixed + (size_t)call->channels * MIXED_PITCH;
    for (int x = 0; x < call->width; x += PAIR_SPAN) {
        int pairs = call->width - x < PAIR_SPAN ? (call->width - x + 1) / 2 : KERNEL_SPAN;
        for (size_t line = 0; line < 16; line++) {
            if (line % 4 == 0)
                mix_inputs(call, (int)line / 4, (size_t)x, mixed);
            for (size_t c = 0; c < (size_t)call->channels; c++)
                call->tap_scratch[c] = mixed + c * MIXED_PITCH + line % 4 * KERNEL_SPAN;
            run(&(kernel_call){.taps = call->tap_scratch,
                               .tap_count = call->channels,
                               .weights = call->weights[line],
                               .block_count = call->block_count,
                               .width = pairs,
                               .rows = products + line * KERNEL_SPAN,
                               .pitch = PRODUCT_PITCH});
        }
        mix_outputs(call, products, call->outputs[0] + x, call->outputs[1] + x);
    }
}
