#include "engine/cpu/kernel.h"

#ifdef __aarch64__

#include <arm_neon.h>

typedef float32x4_t vector;
enum { LANES = 4, VECTORS = 4 };

#define TARGET
#define vector_load vld1q_f32
#define vector_store vst1q_f32
#define vector_splat vdupq_n_f32
#define vector_max vmaxq_f32
#define vector_fma(a, b, c) vfmaq_f32(c, a, b)

#include "engine/cpu/kernel_template.h"

static bool is_supported(void)
{
    return true;
}

const kernel kernel_neon = KERNEL_NAMED("neon");

#endif
