/* The CPU engine's inner loops. */
#pragma once

#include "base/numbers.h"
#include "model/node.h"

enum {
    KERNEL_BLOCK = 4,            /* output channels computed together */
    KERNEL_SPAN = 48,            /* a multiple of every kernel's stride along a row */
    PAIR_SPAN = 2 * KERNEL_SPAN, /* the same for a pair_call */
    KERNEL_OVERRUN = 16          /* how far past that a row may be read */
};

/* Rows of output as weighted sums of rows of input. The caller lists where each tap's row starts,
 * so the loop knows nothing of kernels' shapes. */
typedef struct kernel_call {
    const float *const *taps;
    int tap_count;
    const float *weights; /* for each block: its biases, then its weights for each tap in turn */
    int block_count;
    bool relu;
    int width;   /* rows are read and written on to the next multiple of KERNEL_SPAN, at most */
    float *rows; /* one for each channel of each block */
    size_t pitch;
} kernel_call;

/* Two rows of a 3x3 layer from four, in 4/9 of the multiplications: see square_weight(). */
typedef struct pair_call {
    const float *inputs[4]; /* each has a row for every channel */
    int channels;
    const float *weights[16]; /* for each line, as in a kernel_call with a tap for each channel */
    int block_count;
    bool relu;
    int width;
    float *outputs[2];
    size_t pitch;
    const float **tap_scratch; /* one for each channel */
    float *scratch;            /* pair_scratch_floats() */
} pair_call;

/* Odd numbers of cache lines, so that the channels do not compete for the same cache sets. */
enum { MIXED_PITCH = 4 * KERNEL_SPAN + 16, PRODUCT_PITCH = 16 * KERNEL_SPAN + 16 };

static inline size_t pair_scratch_floats(size_t channels, size_t block_count)
{
    return channels * MIXED_PITCH + block_count * KERNEL_BLOCK * PRODUCT_PITCH;
}

/* One channel's row of an elementwise step. */
typedef struct combination {
    operation op;
    const float *first, *second;
    float constant; /* in place of a second that is NULL */
    float *row;
    int width;
} combination;

typedef struct kernel {
    const char *name;
    void (*run)(const kernel_call *call);
    void (*run_pair)(const pair_call *call);
    void (*combine_rows)(const combination *call);
    void (*end_row)(const ending *end, int channel, float *row, int width);
    bool (*is_supported)(void);
} kernel;

/* From the functions that a kernel's file and its templates define. */
#define KERNEL_NAMED(text)                                                              \
    {                                                                                   \
        .name = (text), .run = run, .run_pair = run_pair, .combine_rows = combine_rows, \
        .end_row = end_row, .is_supported = is_supported                                \
    }

extern const kernel kernel_avx512, kernel_avx2, kernel_neon, kernel_wasm, kernel_portable;

/* Fastest first, ending with NULL. The last runs anywhere. It shares their templates, so it is no
 * check on them: tests/kernels holds each to plain sums. */
extern const kernel *const cpu_kernels[];
