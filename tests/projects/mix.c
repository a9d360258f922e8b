#include "shapes.h"

unsigned long shapes_mix(unsigned long value)
{
    return value ^ value >> 7;
}

const char *shapes_compiler(void)
{
#ifdef __clang__
    return "clang";
#else
    return "gcc";
#endif
}
