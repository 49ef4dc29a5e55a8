#include "engine/cpu/kernel.h"

#ifdef SRCNN_HAVE_AVX2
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
#ifdef SRCNN_HAVE_AVX2
    {"avx2", kernel_avx2, has_avx2},
#endif
    {"portable", kernel_portable, always},
    {0},
};
