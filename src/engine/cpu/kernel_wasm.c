#include "engine/cpu/kernel.h"

#ifdef __wasm_simd128__

#include <wasm_simd128.h>

typedef v128_t vector;
enum { LANES = 4, VECTORS = 2 };

#define TARGET
#define vector_load wasm_v128_load
#define vector_store wasm_v128_store
#define vector_splat wasm_f32x4_splat
#define vector_max wasm_f32x4_pmax /* one instruction on x86, where max takes eight */
#define vector_fma(a, b, c) wasm_f32x4_add(wasm_f32x4_mul(a, b), c)

#include "engine/cpu/kernel_template.h"

static bool is_supported(void)
{
    return true;
}

const kernel kernel_wasm = KERNEL_NAMED("wasm");

#endif
