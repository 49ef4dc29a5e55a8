#include "engine/cpu/kernel.h"

const kernel *const cpu_kernels[] = {
#if defined(__x86_64__)
    &kernel_avx512,
    &kernel_avx2,
#elif defined(__aarch64__)
    &kernel_neon,
#elif defined(__wasm_simd128__)
    &kernel_wasm,
#endif
    &kernel_portable,
    NULL,
};
