#include "engine/cpu/kernel.h"

#ifdef __x86_64__
static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f");
}

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

static bool always(void)
{
    return true;
}

const kernel cpu_kernels[] = {
#ifdef __x86_64__
    {"avx512", kernel_avx512, has_avx512},
    {"avx2", kernel_avx2, has_avx2},
#endif
    {"portable", kernel_portable, always},
    {0},
};
