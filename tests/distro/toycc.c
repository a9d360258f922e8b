/* A stand-in for a compiler. "toycc -c SOURCE -o OUTPUT" copies the source, and calls work() once
 * for each of its lines. */
#include <stdio.h>

void work(void);

static volatile int sink;

__attribute__((noinline)) void work(void)
{
    sink = 1;
}

int main(int argc, char **argv)
{
    FILE *source = argc == 5 ? fopen(argv[2], "r") : NULL;
    FILE *output = source ? fopen(argv[4], "w") : NULL;
    if (!output)
        return 1;
    for (int byte; (byte = getc(source)) != EOF; putc(byte, output))
        if (byte == '\n')
            work();
    return 0;
}
