/* Winograd's F(2, 3) down the columns, on top of a kernel's run(). It is included after that, so
 * that the compiler vectorises these loops for the same instruction set.
 *
 * The larger F(4, 3) would save more, but its rounding mixes in rows that are out of a pixel's
 * reach, and results would then depend on where tiles end. */

enum { MIXED_WIDTH = KERNEL_SPAN + KERNEL_OVERRUN };

TARGET static void mix_inputs(const pair_call *call, int line, size_t x, float *restrict mixed)
{
    static const int first[] = {0, 1, 2, 1}, second[] = {2, 2, 1, 3};
    const float *a = call->inputs[first[line]] + x, *b = call->inputs[second[line]] + x;
    float sign = line == 1 ? 1 : -1;
    for (size_t c = 0; c < (size_t)call->channels; c++)
        for (size_t i = 0; i < MIXED_WIDTH; i++)
            mixed[c * MIXED_WIDTH + i] = a[c * call->pitch + i] + sign * b[c * call->pitch + i];
}

TARGET static void mix_outputs(const pair_call *call, const float *restrict products,
                               float *restrict upper, float *restrict lower)
{
    size_t channels = (size_t)call->block_count * KERNEL_BLOCK, line = channels * KERNEL_SPAN;
    float lowest = call->relu ? 0 : -INFINITY;
    for (size_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < KERNEL_SPAN; i++) {
            const float *at = products + c * KERNEL_SPAN + i;
            float above = at[0] + at[line] + at[2 * line],
                  below = at[line] - at[2 * line] - at[3 * line];
            upper[c * call->pitch + i] = above > lowest ? above : lowest;
            lower[c * call->pitch + i] = below > lowest ? below : lowest;
        }
    }
}

/* A short stretch at a time, so that the mixed rows stay in the first-level cache. */
TARGET static void run_pair(const pair_call *call)
{
    float *mixed = call->scratch, *products = mixed + (size_t)call->channels * MIXED_WIDTH;
    size_t line_size = (size_t)call->block_count * KERNEL_BLOCK * KERNEL_SPAN;
    for (size_t i = 0; i < (size_t)3 * call->channels; i++)
        call->tap_scratch[i] = mixed + i / 3 * MIXED_WIDTH + i % 3;
    for (int x = 0; x < call->width; x += KERNEL_SPAN) {
        for (int line = 0; line < 4; line++) {
            mix_inputs(call, line, (size_t)x, mixed);
            run(&(kernel_call){.taps = call->tap_scratch,
                               .tap_count = 3 * call->channels,
                               .weights = call->weights[line],
                               .block_count = call->block_count,
                               .width =
                                   call->width - x < KERNEL_SPAN ? call->width - x : KERNEL_SPAN,
                               .rows = products + line * line_size,
                               .pitch = KERNEL_SPAN});
        }
        mix_outputs(call, products, call->outputs[0] + x, call->outputs[1] + x);
    }
}
