/* Stands in for the reader's program. With an argument it is brief; without, long enough to sample.
 */
#include <stdio.h>

__attribute__((noinline)) static unsigned turn(unsigned value)
{
    return value % 7 ? value * 5 + 1 : value / 3 + 2;
}

int main(int argc, char **argv)
{
    (void)argv;
    unsigned value = 1;
    for (unsigned i = 0; i < (argc > 1 ? 100000 : 100000000); i++)
        value = turn(value + i);
    return printf("%u\n", value) < 0;
}
