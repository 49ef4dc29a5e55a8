/* Floating-point numbers as files and GPUs store them. */
#pragma once

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* IEEE 754's layout in 16, 24, 32 or 64 bits. Infinities become NaN. */
static inline double float_from(uint64_t value, int bits)
{
    assert(bits == 16 || bits == 24 || bits == 32 || bits == 64);
    int fraction_bits = bits == 16 ? 10 : bits == 24 ? 16 : bits == 32 ? 23 : 52;
    int top = bits == 16 ? 0x1F : bits == 24 ? 0x7F : bits == 32 ? 0xFF : 0x7FF, bias = top / 2;
    int exponent = (int)(value >> fraction_bits) & top;
    uint64_t fraction = value & (((uint64_t)1 << fraction_bits) - 1);
    int double_exponent = exponent - bias + 1023;
    uint64_t as_double = (uint64_t)double_exponent << 52 | fraction << (52 - fraction_bits);
    double size = NAN;
    if (exponent == 0)
        size = ldexp((double)fraction, 1 - bias - fraction_bits);
    else if (exponent < top)
        memcpy(&size, &as_double, sizeof size);
    return value >> (bits - 1) ? -size : size;
}

/* The nearest in 16 bits, which may be an infinity. */
static inline uint16_t half_from(float value)
{
    const float SMALLEST_NORMAL = 0x1p-14f, ROUNDS_TO_INFINITY = 65520;
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    float size = fabsf(value);
    if (!(size < ROUNDS_TO_INFINITY))
        return sign | 0x7C00;
    int exponent = ilogbf(fmaxf(size, SMALLEST_NORMAL));
    /* The leading one adds itself to the exponent, as does a carry from rounding. */
    return sign | (uint16_t)(((exponent + 14) << 10) + lrintf(ldexpf(size, 10 - exponent)));
}
