/* The CPU engine's one inner loop: rows of output as weighted sums of rows of input.
 * The caller lists where each tap's row starts, so the loop knows nothing of kernels' shapes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    KERNEL_BLOCK = 4, /* output channels computed together */
    KERNEL_SPAN = 48, /* a multiple of every kernel's stride along a row */
};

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

typedef struct kernel {
    const char *name;
    void (*run)(const kernel_call *call);
    bool (*is_supported)(void);
} kernel;

/* Fastest first, ending with a NULL name. The last is the plain C twin of the others. */
extern const kernel cpu_kernels[];

void kernel_portable(const kernel_call *call);
void kernel_avx2(const kernel_call *call);
void kernel_avx512(const kernel_call *call);
