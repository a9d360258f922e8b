/* Arrays that are sorted by a 64-bit address, which is the first member of each item. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For qsort. */
static inline int address_order(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static inline uint64_t address_at(const void *items, size_t index, size_t size)
{
    return *(const uint64_t *)((const char *)items + index * size);
}

/* The index of the first item whose address is at least `address`. */
static inline size_t first_from(const void *items, size_t count, size_t size, uint64_t address)
{
    /* Without branches, which the processor would guess wrong half of the time. */
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += address_at(items, low + count / 2 - 1, size) < address ? count / 2 : 0;
    return low + (count && address_at(items, low, size) < address);
}

#define vec_first_from(vec, address) first_from((vec)->at, (vec)->count, sizeof *(vec)->at, address)
