/* An arena is a set of slabs under one lock. Threads are spread over the arenas, so they seldom
 * wait for each other or share a cache line. A slab hands out its free blocks in the order of their
 * addresses, however they were freed, which keeps what a program allocates together close. */
#include "heap.h"

#include <pthread.h>
#include <string.h>
#include <sys/single_threaded.h>

enum {
    ARENAS = 64,
    MOST_SPARES = 8, /* Empty slabs that an arena keeps, to spare threads the pool's lock. */
    /* A class that has filled a slab gets the next one's pages all at once. With threads it must
     * have filled this many, since each arena has its own half-used slabs. */
    BUSY_SLABS = 4,
};

struct arena {
    pthread_mutex_t lock;
    unsigned threads; /* changed under both locks */
    unsigned spare_count;
    struct slab *spares;
    struct slab *open[CLASSES]; /* those with a free block */
    uint8_t filled[CLASSES];    /* how many slabs, up to BUSY_SLABS */
} __attribute__((aligned(64)));

static struct arena arenas[ARENAS];
static size_t arena_count;
static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;

/* A process cannot gain a thread between these two. */
INLINE void lock(struct arena *arena)
{
    if (!__libc_single_threaded)
        pthread_mutex_lock(&arena->lock);
}

INLINE void unlock(struct arena *arena)
{
    if (!__libc_single_threaded)
        pthread_mutex_unlock(&arena->lock);
}

struct arena *temper_arena_join(void)
{
    pthread_mutex_lock(&joining);
    struct arena *arena = arenas;
    for (size_t i = 1; i < ARENAS && arena->threads; i++)
        if (arenas[i].threads < arena->threads)
            arena = &arenas[i];
    arena_count += arena == &arenas[arena_count];
    lock(arena);
    arena->threads++;
    unlock(arena);
    pthread_mutex_unlock(&joining);
    return arena;
}

void temper_arena_leave(struct arena *arena)
{
    pthread_mutex_lock(&joining);
    lock(arena);
    arena->threads--;
    unlock(arena);
    pthread_mutex_unlock(&joining);
}

void temper_arena_set_locks(bool locked)
{
    if (locked)
        pthread_mutex_lock(&joining);
    for (size_t i = 0; i < arena_count; i++)
        (locked ? pthread_mutex_lock : pthread_mutex_unlock)(&arenas[i].lock);
    if (!locked)
        pthread_mutex_unlock(&joining);
}

static void link_slab(struct slab **list, struct slab *slab)
{
    slab->previous = NULL;
    slab->next = *list;
    if (*list)
        (*list)->previous = slab;
    *list = slab;
}

static void unlink_slab(struct slab **list, struct slab *slab)
{
    *(slab->previous ? &slab->previous->next : list) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static struct slab *take_spare(struct arena *arena)
{
    struct slab *slab = arena->spares;
    arena->spares = slab->next;
    arena->spare_count--;
    return slab;
}

void temper_arena_drop_spares(struct arena *arena)
{
    lock(arena);
    while (arena->spares)
        temper_pool_put(take_spare(arena));
    unlock(arena);
}

static bool open_slab(struct arena *arena, size_t size_class)
{
    bool busy = arena->filled[size_class] >= (__libc_single_threaded ? 1 : BUSY_SLABS);
    struct slab *slab = arena->spares ? take_spare(arena) : temper_pool_take(busy);
    if (!slab)
        return false;
    size_t number = slab_number(slab), size = size_class * GRAIN, count = SLAB / size;
    slab->first_block = slab_memory(number + 1) - count * size;
    /* Nothing may be mapped after this one. glibc forgives a read just past a small block. */
    count -= (number + 1) % (HUGE_PAGE / SLAB) == 0;

    size_t words = (count + 63) / 64;
    memset(slab->free, 0xff, words * sizeof *slab->free);
    slab->free[words - 1] >>= words * 64 - count;
    slab->free_words = (uint32_t)((UINT64_C(1) << words) - 1);
    slab->count = slab->free_count = (uint16_t)count;
    slab->reciprocal = reciprocal_of(size_class);
    slab->arena = arena;
    temper_slab_classes[number] = (uint8_t)size_class;
    link_slab(&arena->open[size_class], slab);
    return true;
}

OUT_OF_LINE static void close_slab(struct slab *slab, size_t size_class)
{
    struct arena *arena = slab->arena;
    unlink_slab(&arena->open[size_class], slab);
    temper_slab_classes[slab_number(slab)] = 0;
    if (__libc_single_threaded || !arena->threads || arena->spare_count == MOST_SPARES) {
        temper_pool_put(slab);
    } else {
        slab->next = arena->spares;
        arena->spares = slab;
        arena->spare_count++;
    }
}

static size_t take_blocks(struct slab *slab, size_t size, void **blocks, size_t wanted)
{
    size_t count = wanted < slab->free_count ? wanted : slab->free_count;
    slab->free_count -= (uint16_t)count;
    for (void **end = blocks + count; blocks < end;) {
        size_t word = (size_t)__builtin_ctz(slab->free_words);
        char *first = slab->first_block + word * 64 * size;
        uint64_t bits = slab->free[word];
        for (; bits && blocks < end; bits &= bits - 1)
            *blocks++ = first + (size_t)__builtin_ctzll(bits) * size;
        slab->free[word] = bits;
        slab->free_words ^= (uint32_t)!bits << word;
    }
    return count;
}

size_t temper_arena_take(struct arena *arena, size_t size_class, void **blocks, size_t wanted)
{
    struct slab **open = &arena->open[size_class];
    size_t count = 0;
    lock(arena);
    while (count < wanted && (*open || open_slab(arena, size_class))) {
        struct slab *slab = *open;
        count += take_blocks(slab, size_class * GRAIN, blocks + count, wanted - count);
        if (!slab->free_count) {
            unlink_slab(open, slab);
            arena->filled[size_class] += arena->filled[size_class] < BUSY_SLABS;
        }
    }
    unlock(arena);
    return count;
}

INLINE size_t place_in(const struct slab *slab, const void *block)
{
    return (uintptr_t)block % SLAB * slab->reciprocal >> 32;
}

INLINE void put_block(struct slab *slab, void *block, size_t size_class)
{
    size_t place = place_in(slab, block), word = place / 64;
    uint64_t bit = UINT64_C(1) << place % 64;
    if (UNLIKELY(slab->free[word] & bit))
        temper_corrupt("free(): double free detected\n");
    slab->free[word] |= bit;
    slab->free_words |= UINT32_C(1) << word;
    if (UNLIKELY(!slab->free_count++))
        link_slab(&slab->arena->open[size_class], slab);
    if (UNLIKELY(slab->free_count == slab->count))
        close_slab(slab, size_class);
}

void temper_arena_put(void *const *blocks, size_t count, size_t size_class)
{
    for (size_t i = 0; i < count;) {
        struct arena *arena = slab_numbered(slab_number_at(blocks[i]))->arena;
        lock(arena);
        for (; i < count; i++) {
            size_t number = slab_number_at(blocks[i]);
            if (UNLIKELY(temper_slab_classes[number] != size_class))
                temper_corrupt("free(): double free detected\n");
            struct slab *slab = slab_numbered(number);
            if (UNLIKELY(slab->arena != arena))
                break;
            put_block(slab, blocks[i], size_class);
        }
        unlock(arena);
    }
}

bool temper_arena_holds(void *block)
{
    struct slab *slab = slab_numbered(slab_number_at(block));
    size_t place = place_in(slab, block);
    lock(slab->arena);
    bool is_free = slab->free[place / 64] >> place % 64 & 1;
    unlock(slab->arena);
    return is_free;
}
