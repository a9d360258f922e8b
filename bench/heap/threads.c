/* threads COUNT: shares a fixed amount of work among threads. Each replaces blocks of mixed sizes
 * at random, builds and frees a list, and hands one block in 64 to whichever thread comes next. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum { ROUNDS = 960, KEPT = 10000, LISTED = 5000, PASSED = 4096, MOST_THREADS = 64 };

static _Atomic(void *) passed[PASSED];
static int rounds;

static void *new_block(uint32_t random, void *content)
{
    void **block = malloc(8 + (random >> 20) % (random >> 29 ? 128 : 1000));
    *block = content;
    return block;
}

static void *work(void *seed)
{
    uint32_t random = *(uint32_t *)seed;
    void **kept = calloc(KEPT, sizeof *kept);
    for (int round = 0; round < rounds; round++) {
        void **list = NULL;
        for (int i = 0; i < KEPT; i++) {
            random = random * 1664525 + 1013904223;
            void **slot = &kept[(random >> 4) % KEPT];
            free(i % 64 ? *slot : atomic_exchange(&passed[(random >> 8) % PASSED], *slot));
            *slot = new_block(random, NULL);
            if (i < LISTED)
                list = new_block(random * 31, list);
        }
        for (void **next; list; list = next) {
            next = *list;
            free(list);
        }
    }
    return kept;
}

int main(int argc, char **argv)
{
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    pthread_t threads[MOST_THREADS];
    uint32_t seeds[MOST_THREADS];
    rounds = ROUNDS / (int)count;
    for (long i = 0; i < count; i++) {
        seeds[i] = (uint32_t)i;
        pthread_create(&threads[i], NULL, work, &seeds[i]);
    }
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
