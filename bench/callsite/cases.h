/* Generic routines, and programs whose callers use them in different ways. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_VALUES = 4096 };
enum { CLAMP = 1, INVERT = 2, SCALE = 4, SKIP_ODD = 8, SWAP = 16 };

typedef uint32_t reducer(uint32_t sum, uint32_t value);

uint32_t reduce(const uint32_t *values, size_t count, reducer *step);
uint32_t filter(const uint32_t *values, size_t count, unsigned options);
void reverse(void *elements, size_t bytes, size_t size);

/* Each program defines this. */
uint32_t run(const uint32_t *values, size_t count);
