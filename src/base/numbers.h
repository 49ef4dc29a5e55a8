#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high)
{
    return min_int(max_int(value, low), high);
}

static inline int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/* From 0 up, for a negative value too. */
static inline int modulo(int value, int divisor)
{
    return (value % divisor + divisor) % divisor;
}

static inline int round_up(int value, int multiple)
{
    return divide_up(value, multiple) * multiple;
}

/* A product that sticks at SIZE_MAX, which no allocation accepts, instead of wrapping around. */
static inline size_t size_product(size_t a, size_t b)
{
    return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}
