/* A program whose counts are known: for each turn of the loop, `rare` runs 1/8 of the time, and the
 * callback is `twice` 3/4 of the time.
 *     work TURNS [thread|fork] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;

static inline unsigned long mix(unsigned long x)
{
    x ^= x >> 7;
    x += x << 3;
    return x ^ 0x5bd1e995;
}

__attribute__((noinline)) static unsigned long twice(unsigned long x)
{
    sink = mix(x);
    return mix(sink + 2);
}

__attribute__((noinline)) static unsigned long thrice(unsigned long x)
{
    sink = mix(x);
    return mix(sink + 3);
}

__attribute__((noinline)) static unsigned long rare(unsigned long x)
{
    sink = mix(x + 1);
    return mix(sink);
}

static unsigned long (*volatile callbacks[])(unsigned long) = {twice, twice, twice, thrice};

__attribute__((noinline)) static void *work(void *turns)
{
    unsigned long x = 1;
    for (unsigned long i = 0; i < *(unsigned long *)turns; i++) {
        x = callbacks[i % 4](x);
        if (i % 8 == 0)
            x = rare(x);
        if (x == 42)
            puts("never");
        sink = mix(x);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    unsigned long turns = strtoul(argv[1], NULL, 10);
    pthread_t thread;
    if (argc > 2 && strcmp(argv[2], "thread") == 0)
        return pthread_create(&thread, NULL, work, &turns) || pthread_join(thread, NULL);
    if (argc > 2 && fork() != 0)
        return wait(NULL) < 0;
    work(&turns);
    return 0;
}
