/* Four callers, each reversing an array with elements of its own size. */
#include "cases.h"

#include <string.h>

static volatile size_t chosen[] = {4, 8, 12, 24};

uint32_t run(const uint32_t *values, size_t count)
{
    static uint32_t copy[MAX_VALUES];
    size_t bytes = count * sizeof *values;
    memcpy(copy, values, bytes);
    reverse(copy, bytes, chosen[0]);
    reverse(copy, bytes, chosen[1]);
    reverse(copy, bytes, chosen[2]);
    reverse(copy, bytes, chosen[3]);
    return copy[count / 3];
}
