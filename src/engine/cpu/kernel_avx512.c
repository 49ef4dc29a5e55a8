#include "engine/cpu/kernel.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef __m512 vector;
enum { LANES = 16, VECTORS = 3 };

#define TARGET __attribute__((target("avx512f")))
#define vector_load _mm512_loadu_ps
#define vector_store _mm512_storeu_ps
#define vector_splat _mm512_set1_ps
#define vector_max _mm512_max_ps
#define vector_fma _mm512_fmadd_ps

/* A shifted load of fresh stores stalls here, so Winograd's inputs sum their neighbours again.
 * Under AVX2 that would cost more than it saves. */
#define SHIFTED_LOADS_STALL

#include "engine/cpu/kernel_template.h"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx512f");
}

const kernel kernel_avx512 = KERNEL_NAMED("avx512");

#endif
