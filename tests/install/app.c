/* Two callers give one loop different callbacks, which the plugin's step clones it for. */
#include <stdio.h>

typedef unsigned step(unsigned sum, unsigned i);

static unsigned add(unsigned sum, unsigned i)
{
    return sum + i;
}

static unsigned mix(unsigned sum, unsigned i)
{
    return sum * 31 ^ i;
}

static step *volatile steps[] = {add, mix};

__attribute__((noinline)) static unsigned fold(step *next)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 1000000; i++)
        sum = next(sum, i);
    return sum;
}

int main(void)
{
    printf("%u\n", fold(steps[0]));
    printf("%u\n", fold(steps[1]));
}
