/* Four callers, each with its own options for one filter. */
#include "cases.h"

static volatile unsigned chosen[] = {CLAMP, INVERT | SCALE, SKIP_ODD, SCALE | CLAMP | SWAP};

uint32_t run(const uint32_t *values, size_t count)
{
    return filter(values, count, chosen[0]) + filter(values, count, chosen[1]) +
           filter(values, count, chosen[2]) + filter(values, count, chosen[3]);
}
