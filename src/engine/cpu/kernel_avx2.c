#include "engine/cpu/kernel.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef __m256 vector;
enum { LANES = 8, VECTORS = 3 };

#define TARGET __attribute__((target("avx2,fma")))
#define vector_load _mm256_loadu_ps
#define vector_store _mm256_storeu_ps
#define vector_splat _mm256_set1_ps
#define vector_max _mm256_max_ps
#define vector_fma _mm256_fmadd_ps

#include "engine/cpu/kernel_template.h"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const kernel kernel_avx2 = KERNEL_NAMED("avx2");

#endif
