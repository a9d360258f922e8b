/* main SEED ROUNDS: runs the program's case on made-up values, and prints a checksum. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static uint32_t values[MAX_VALUES];
    if (argc != 3)
        return 2;
    unsigned seed = strtoul(argv[1], NULL, 10);
    size_t count = MAX_VALUES - seed % 1000;
    for (size_t i = 0; i < count; i++)
        values[i] = rand_r(&seed) % 100000;
    uint32_t sum = 0;
    for (unsigned long round = strtoul(argv[2], NULL, 10); round > 0; round--) {
        sum += run(values, count);
        values[round % count] ^= sum & 0xff;
    }
    printf("%u\n", sum);
}
