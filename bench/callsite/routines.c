/* These stand for routines that are too large to inline into each of their callers. */
#include "cases.h"

#include <string.h>

__attribute__((noinline)) uint32_t reduce(const uint32_t *values, size_t count, reducer *step)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = step(sum, values[i]);
    return sum;
}

__attribute__((noinline)) uint32_t filter(const uint32_t *values, size_t count, unsigned options)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t value = values[i];
        if (options & SKIP_ODD && value % 2)
            continue;
        if (options & INVERT)
            value = ~value;
        if (options & SCALE)
            value = value * 5 >> 2;
        if (options & SWAP)
            value = value << 16 | value >> 16;
        if (options & CLAMP && value > 50000)
            value = 50000;
        sum += value;
    }
    return sum;
}

__attribute__((noinline)) void reverse(void *elements, size_t bytes, size_t size)
{
    char spare[64], *low = elements, *high = low + (bytes / size - 1) * size;
    for (; low < high; low += size, high -= size) {
        memcpy(spare, low, size);
        memcpy(low, high, size);
        memcpy(high, spare, size);
    }
}
