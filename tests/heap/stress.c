/* stress SEED THREADS STEPS [fork]: threads allocate, resize and free blocks at random, and pass
 * them to each other. Every block carries a pattern, so two that overlap are found. */
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN = 20000, SHARED = 512, GENERATIONS = 3, MOST_THREADS = 128 };

struct block {
    uint32_t size;
    unsigned char bytes[];
};

static _Atomic(struct block *) shared[SHARED];
static pthread_key_t late_key;
static unsigned long steps;
static bool forks;

static void fill(struct block *block, size_t size)
{
    block->size = (uint32_t)size;
    memset(block->bytes, (int)(size % 251), size - sizeof *block);
}

static void verify(const struct block *block, size_t size)
{
    size_t length = size - sizeof *block;
    CHECK(block->bytes[0] == block->size % 251);
    CHECK(memcmp(block->bytes, block->bytes + 1, length - 1) == 0);
}

static void release(struct block *block)
{
    if (block)
        verify(block, block->size);
    free(block);
}

/* Mostly near one size, so that its slabs fill up, and empty when the size moves on. */
static size_t random_size(uint64_t *state, size_t usual)
{
    uint32_t kind = random_below(state, 1000);
    return 5 + (kind < 600   ? usual + random_below(state, 32)
                : kind < 999 ? random_below(state, 1100)
                             : random_below(state, 200000));
}

static struct block *renew(struct block *block, size_t size, uint32_t how)
{
    if (block && how < 2) {
        struct block *moved = realloc(block, size);
        CHECK(moved);
        verify(moved, moved->size < size ? moved->size : size);
        block = moved;
    } else {
        release(block);
        block = how == 2 ? calloc(size, 1) : how == 3 ? memalign(64, size) : malloc(size);
        CHECK(block && (how != 2 || (!block->size && !block->bytes[size - 5])));
    }
    fill(block, size);
    return block;
}

static void fork_and_allocate(uint64_t state)
{
    pid_t child = fork();
    if (child == 0) {
        for (size_t i = 0; i < SHARED; i++)
            shared[i] = renew(shared[i], random_size(&state, 900), 9);
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *work(void *seed)
{
    uint64_t state = *(uint64_t *)seed;
    struct block **own = calloc(OWN, sizeof *own);
    size_t usual = 0;
    for (unsigned long step = 1; step <= steps; step++) {
        struct block **slot = &own[random_below(&state, OWN)];
        *slot = renew(*slot, random_size(&state, usual), random_below(&state, 10));
        if (step % 4 == 0)
            *slot = atomic_exchange(&shared[random_below(&state, SHARED)], *slot);
        if (forks && step % 2000 == 0)
            fork_and_allocate(state);
        if (step % (2UL * OWN) && step < steps)
            continue;
        for (size_t i = 0; i < OWN; i++) {
            release(own[i]);
            own[i] = NULL;
        }
        usual = random_below(&state, 1000);
    }
    free(own);
    pthread_setspecific(late_key, renew(NULL, 40, 9));
    return NULL;
}

/* Runs after the allocator has ended the thread's cache. */
static void use_heap_late(void *block)
{
    release(renew(block, 300, 0));
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4 && allocator_is_active());
    uint64_t seed = strtoull(argv[1], NULL, 10), seeds[MOST_THREADS];
    size_t count = strtoul(argv[2], NULL, 10);
    pthread_t threads[MOST_THREADS];
    steps = strtoul(argv[3], NULL, 10);
    forks = argc > 4;
    CHECK(count <= MOST_THREADS && pthread_key_create(&late_key, use_heap_late) == 0);
    work(&seed); /* First alone, without locks. */
    for (int generation = 0; generation < GENERATIONS; generation++) {
        for (size_t i = 0; i < count; i++) {
            seeds[i] = 1 + random_below(&seed, UINT32_MAX);
            CHECK(pthread_create(&threads[i], NULL, work, &seeds[i]) == 0);
        }
        for (size_t i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
    for (size_t i = 0; i < SHARED; i++)
        release(shared[i]);
    return 0;
}
