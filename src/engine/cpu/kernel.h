/* The CPU engine's inner loops. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    KERNEL_BLOCK = 4,   /* output channels computed together */
    KERNEL_SPAN = 48,   /* a multiple of every kernel's stride along a row */
    KERNEL_OVERRUN = 16 /* how far past that a row may be read */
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

/* Two rows of a 3x3 layer from four, in two thirds of the multiplications: see pair_weight(). */
typedef struct pair_call {
    const float *inputs[4]; /* each has a row for every channel */
    int channels;
    const float *weights[4]; /* as in a kernel_call, with the taps by channel and then column */
    int block_count;
    bool relu;
    int width;
    float *outputs[2];
    size_t pitch;
    const float **tap_scratch; /* 3 for each channel */
    float *scratch;            /* pair_scratch_floats() */
} pair_call;

static inline size_t pair_scratch_floats(size_t channels, size_t block_count)
{
    return channels * (KERNEL_SPAN + KERNEL_OVERRUN) + 4 * block_count * KERNEL_BLOCK * KERNEL_SPAN;
}

typedef struct kernel {
    const char *name;
    void (*run)(const kernel_call *call);
    void (*run_pair)(const pair_call *call);
    bool (*is_supported)(void);
} kernel;

extern const kernel kernel_avx512, kernel_avx2, kernel_neon, kernel_portable;

/* Fastest first, ending with NULL. The last is the plain C twin of the others. */
extern const kernel *const cpu_kernels[];
