/* Eight callers, each with its own callback for one loop. */
#include "cases.h"

#define CALLBACK(name, expression)                                                                 \
    static uint32_t name(uint32_t sum, uint32_t value)                                             \
    {                                                                                              \
        return expression;                                                                         \
    }

CALLBACK(add, sum + value)
CALLBACK(subtract, sum - value)
CALLBACK(toggle, sum ^ value)
CALLBACK(greatest, value > sum ? value : sum)
CALLBACK(add_odd, sum + (value & 1))
CALLBACK(add_high, sum + (value >> 7))
CALLBACK(add_square, sum + value * value)
CALLBACK(count_small, sum + (value < 999))

/* As if chosen by a configuration file. */
static reducer *volatile chosen[] = {add,     subtract, toggle,     greatest,
                                     add_odd, add_high, add_square, count_small};

uint32_t run(const uint32_t *values, size_t count)
{
    return reduce(values, count, chosen[0]) + reduce(values, count, chosen[1]) +
           reduce(values, count, chosen[2]) + reduce(values, count, chosen[3]) +
           reduce(values, count, chosen[4]) + reduce(values, count, chosen[5]) +
           reduce(values, count, chosen[6]) + reduce(values, count, chosen[7]);
}
