#include <immintrin.h>

typedef __m256 vector;
enum { LANES = 8, VECTORS = 3 };

#define KERNEL_NAME kernel_avx2
#define vector_load _mm256_loadu_ps
#define vector_store _mm256_storeu_ps
#define vector_splat _mm256_set1_ps
#define vector_max _mm256_max_ps
#define vector_fma _mm256_fmadd_ps

#include "engine/cpu/kernel_template.h"
