/* An allocator for small blocks, linked into programs. It needs only glibc 2.34 or later.
 *
 *   family.c  malloc() and its relatives; new.c adds C++'s operators
 *   cache.c   for each thread and size class, a stack of free blocks
 *   arena.c   slabs: 32 KiB of blocks of one class, with a bitmap of the free ones
 *   pool.c    the range of addresses that slabs come from, and their return to the system
 *   large.c   all other blocks, which are the C library's; recent.c and growth.c speed those up
 *   start.c   whether to run at all, and fork()
 *
 * No pointer is kept in a free block, so a stray write cannot steer an allocation. Locks are taken
 * in the order of that list. Names start with "temper_" since they share a link with a project's.
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Before Linux 5.14 it fails, and pages fault one by one. */
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

/* As a library to preload, it shows what a program would gain without a new link. */
#ifdef HEAP_AS_LIBRARY
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#define START_SECTION ".init_array"
#else
#define PER_THREAD __thread __attribute__((tls_model("local-exec")))
#define START_SECTION ".preinit_array"
#endif

/* An export is weak, so that a program's own definition wins without a link error. Its section
 * tells which has won, even in a stripped program. */
#define ENTRY __attribute__((section(".temper.heap"), aligned(64)))
#define EXPORT(name, entry)                                                                        \
    extern __typeof__(entry) name __attribute__((weak, alias(#entry), visibility("default")))

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    PAGE = 4 * KIB,
    HUGE_PAGE = 2 * MIB,

    GRAIN = 16, /* Class N holds blocks of N grains. Class 0 means "not a small block". */
    SMALL_LIMIT = KIB,
    CLASSES = SMALL_LIMIT / GRAIN + 1,

    SLAB = 32 * KIB,
    MAX_SLABS = 1 << 20, /* 32 GiB; further blocks come from the C library */
};

/* Describes one slab. Its blocks end where it ends, so any slack is at its start. */
struct slab {
    struct slab *next, *previous; /* among its arena's slabs of this class that have a free block */
    struct arena *arena;
    uint32_t reciprocal;
    uint32_t free_words; /* bit N: free[N] is not 0 */
    uint16_t free_count, count;
    char *first_block;
    uint64_t free[SLAB / GRAIN / 64];
} __attribute__((aligned(64)));

/* A stack that grows downwards. Zeroed, it is both empty and full, so both fast paths miss. */
struct bin {
    void **top, **empty, **full;
    uint32_t reciprocal;
    uint32_t overflows; /* since it was last refilled */
};

/* The allocator that the program would have had. */
struct next_allocator {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    size_t (*usable_size)(void *);
    /* Not imported by name, so that a program's imports show whether it calls them itself. */
    int (*trim)(size_t);
    int (*set_option)(int, int);
};

/* One of the exports, and where to put the definition that it hides. A NULL name ends a table. */
struct takeover {
    const char *name;
    void *ours; /* NULL if it is only looked up */
    void *next;
    const char *version; /* of the C library's definition, or NULL if it is not the C library's */
};

/* Fixed before the program's constructors run. */
struct heap {
    uintptr_t base; /* of slab 0 */
    uintptr_t secret;
    bool active; /* else every call goes straight to the next allocator */
    struct next_allocator next;
};

#pragma GCC visibility push(hidden)

extern struct heap temper_heap;
extern uint8_t temper_slab_classes[MAX_SLABS];
extern PER_THREAD struct bin temper_bins[CLASSES];

/* start.c */

/* Fills `temper_heap.next`, for a call that comes before the allocator has started. */
void temper_find_next(void);
_Noreturn void temper_corrupt(const char *message);

/* family.c */

extern const struct takeover temper_family[];
/* What malloc() and free() do when the cache cannot help. */
void *temper_allocate_slowly(size_t size);
void temper_free_slowly(void *block);

/* cache.c */

bool temper_cache_start(void);
/* A block of a class, or NULL if the C library must give it. */
void *temper_cache_take(size_t size_class);
void temper_cache_put(void *block, size_t size_class);
/* Aborts unless `block` is a block of that class and is in use. */
void temper_cache_check(void *block, size_t size_class);
/* Gives up all that this thread holds in reserve. */
void temper_cache_drain(void);

/* arena.c */

/* The arena that the fewest threads use. */
struct arena *temper_arena_join(void);
void temper_arena_leave(struct arena *arena);
/* Returns how many blocks it took, which is 0 only if no memory is left. */
size_t temper_arena_take(struct arena *arena, size_t size_class, void **blocks, size_t wanted);
/* The blocks may be of any arena. Aborts if one is free already. */
void temper_arena_put(void *const *blocks, size_t count, size_t size_class);
bool temper_arena_holds(void *block);
void temper_arena_drop_spares(struct arena *arena);
/* Calls pthread_mutex_lock() or pthread_mutex_unlock() on each lock. */
void temper_arena_set_locks(bool locked);

/* pool.c */

struct pool_usage {
    size_t used, idle; /* bytes of slabs; idle ones are free but still take memory */
};

/* `mappings` is the address of any that the kernel has placed. */
bool temper_pool_start(uintptr_t mappings);
/* NULL if no memory is left. With `whole`, the caller expects to use all of the slab soon. */
struct slab *temper_pool_take(bool whole);
void temper_pool_put(struct slab *slab);
/* Returns idle slabs to the system, until at most `kept` bytes of them are left. */
void temper_pool_release(size_t kept);
struct pool_usage temper_pool_usage(void);
bool temper_pool_contains(const void *address);
void temper_pool_set_lock(bool locked);

/* large.c. These behave as the C library's functions do. */

void *temper_large_malloc(size_t size);
void *temper_large_calloc(size_t size);
void *temper_large_realloc(void *block, size_t size);
void temper_large_free(void *block);
/* Frees a block without offering it to recent.c. */
void temper_large_discard(void *block);
/* Counts a block, or NULL, that the next allocator has just given, and returns it. */
void *temper_large_adopt(void *block);
/* After the next allocator has failed: frees what can be freed, and says whether to try again. */
bool temper_make_room(void);
/* Adds this thread's counts to the process's. */
void temper_large_settle(void);
/* Called as memory grows: keeps idle slabs and the C library's idle memory from raising the peak.
 */
void temper_balance(void);

/* recent.c */

/* A block that was kept, for a request of this size, or NULL. */
void *temper_recent_take(size_t wanted);
void temper_recent_note(void *block);
/* For a block that is being freed or resized. Both abort if it is free already. */
bool temper_recent_keep(void *block);
void temper_recent_forget(void *block);
void temper_recent_clear(void);

/* growth.c */

/* Told of each block that glibc gives. Returns how much of it is new ground in the main heap. */
size_t temper_growth_note(void *block);
/* From now on, only a block of at least this size gets a mapping to itself. */
void temper_growth_map_from(size_t size);
/* And the heap shrinks only once this much of its end is unused. */
void temper_growth_trim_from(size_t size);
/* Memory is short: glibc must not ask the system for much more than it needs. */
void temper_growth_restrain(void);

/* Optional files. Each name from here on is NULL unless its file is linked. */

extern const struct takeover temper_operators[] __attribute__((weak)); /* new.c */
extern const bool temper_no_slabs __attribute__((weak));               /* no_slabs.c */

/* huge.c */

/* Makes a region of slabs one huge page, and says whether all of it is now in memory. */
bool temper_huge_slabs(char *start) __attribute__((weak));
/* Told of what glibc's main heap has gained, and its size now. */
void temper_huge_break(char *start, char *end, size_t total) __attribute__((weak));
/* Told of a block that glibc has mapped. */
void temper_huge_mapping(char *block) __attribute__((weak));
/* The size to ask for, when such a block is resized. */
size_t temper_huge_room_for(size_t size) __attribute__((weak));

#pragma GCC visibility pop

INLINE size_t class_for(size_t size)
{
    return (size + GRAIN - 1) / GRAIN;
}

INLINE size_t slab_number_at(const void *address)
{
    return ((uintptr_t)address - temper_heap.base) / SLAB;
}

INLINE size_t class_at(const void *address)
{
    size_t number = slab_number_at(address);
    return LIKELY(number < MAX_SLABS) ? temper_slab_classes[number] : 0;
}

/* The descriptions lie below the slabs, in reverse order, beyond a page that is never mapped. */
INLINE struct slab *slab_numbered(size_t number)
{
    return (struct slab *)(temper_heap.base - PAGE) - 1 - number; // NOLINT(*-no-int-to-ptr)
}

INLINE size_t slab_number(const struct slab *slab)
{
    return (size_t)(slab_numbered(0) - slab);
}

INLINE char *slab_memory(size_t number)
{
    return (char *)temper_heap.base + number * SLAB; // NOLINT(*-no-int-to-ptr)
}

/* 2^32 / size, rounded up. An offset in a slab times this has the quotient in its upper half, and
 * its lower half is less than this exactly if there is no remainder. */
INLINE uint32_t reciprocal_of(size_t size_class)
{
    return UINT32_MAX / (uint32_t)(size_class * GRAIN) + 1;
}

INLINE bool starts_block(const void *address, uint32_t reciprocal)
{
    uint32_t to_end = SLAB - (uint32_t)((uintptr_t)address % SLAB);
    return to_end * reciprocal < reciprocal;
}

/* The second word of a freed block holds a mark. Data could equal it, so it is only a suspicion. */
typedef uintptr_t __attribute__((may_alias)) block_word;

INLINE uintptr_t free_mark(const void *block)
{
    return (uintptr_t)block ^ temper_heap.secret;
}

INLINE bool looks_in_use(const void *block, const struct bin *bin)
{
    return LIKELY(starts_block(block, bin->reciprocal)) &&
           LIKELY(((const block_word *)block)[1] != free_mark(block));
}

/* glibc keeps a block's size in the word before it, with flags in the low bits. Its free() reads
 * that word before any check, so this is no less safe; malloc_usable_size() reads further. */
INLINE size_t glibc_size(const void *block)
{
    return ((const block_word *)block)[-1] & ~(size_t)7;
}

INLINE bool glibc_mapped(const void *block)
{
    return ((const block_word *)block)[-1] & 2;
}

INLINE size_t glibc_size_for(size_t wanted)
{
    return class_for(wanted + sizeof(block_word)) * GRAIN;
}

INLINE void *bin_pop(struct bin *bin)
{
    block_word *block = *bin->top++;
    __builtin_prefetch(*bin->top, 1); /* A stack that is now empty has any value here. */
    block[1] = 0;
    return block;
}

INLINE void bin_push(struct bin *bin, void *block)
{
    uintptr_t mark = free_mark(block);
    *--bin->top = block;
    ((block_word *)block)[1] = mark;
}

/* The two fast paths, which call `miss` for all that they cannot do. */

INLINE void *allocate_or(size_t size, void *(*miss)(size_t))
{
    if (UNLIKELY(size > SMALL_LIMIT))
        return miss(size);
    struct bin *bin = &temper_bins[class_for(size)];
    return LIKELY(bin->top != bin->empty) ? bin_pop(bin) : miss(size);
}

INLINE bool free_quickly(void *block)
{
    size_t number = slab_number_at(block);
    if (UNLIKELY(number >= MAX_SLABS))
        return false;
    struct bin *bin = &temper_bins[temper_slab_classes[number]];
    if (UNLIKELY(bin->top == bin->full) || !looks_in_use(block, bin))
        return false;
    bin_push(bin, block);
    return true;
}

INLINE void free_or(void *block, void (*miss)(void *))
{
    if (!free_quickly(block) && block)
        miss(block);
}
