#include "shapes.h"

__attribute__((noinline)) static unsigned long turn(unsigned long value)
{
    if (value % 64 == 0)
        return value / 3 + 1;
    return value * 5 + 7;
}

unsigned long shapes_walk(unsigned long steps)
{
    unsigned long value = 1;
    for (unsigned long i = 0; i < steps; i++)
        value = shapes_mix(turn(value + i));
    return value;
}
