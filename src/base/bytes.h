/* Integers as files store them, whatever this machine's byte order and alignment. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

typedef enum byte_order { LITTLE_END, BIG_END } byte_order;

static inline uint64_t load_uint(const uint8_t *bytes, int size, byte_order order)
{
    assert(size <= 8);
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[order == BIG_END ? i : size - 1 - i];
    return value;
}

static inline void store_uint(uint8_t *bytes, int size, byte_order order, uint64_t value)
{
    assert(size <= 8);
    for (int i = 0; i < size; i++)
        bytes[order == BIG_END ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t load_le(const uint8_t *bytes, int size)
{
    return (uint32_t)load_uint(bytes, size, LITTLE_END);
}

static inline uint32_t load_be(const uint8_t *bytes, int size)
{
    return (uint32_t)load_uint(bytes, size, BIG_END);
}

/* Converts 16-bit samples from this machine's order to big-endian, or back. */
static inline void swap_with_big_endian(uint16_t *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)&samples[i];
        samples[i] = (uint16_t)(bytes[0] << 8 | bytes[1]);
    }
}
