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

/* The index of the first item whose address is at least `address`. */
static inline size_t first_from(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define vec_first_from(vec, address) first_from((vec)->at, (vec)->count, sizeof *(vec)->at, address)
