/* Slabs lie in one range of addresses, so that free() finds a block's class by a subtraction and a
 * table. The range is not reserved, which would count against `ulimit -v`. It lies far below where
 * the kernel puts mappings, and is mapped and unmapped in regions of one huge page. Should another
 * mapping land in it, that region is passed over. The lowest free slab is used first, so that high
 * regions fall empty. */
#include "heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    REGION = HUGE_PAGE,
    REGION_SLABS = REGION / SLAB,
    REGIONS = MAX_SLABS / REGION_SLABS,
    DESCRIPTIONS = REGION_SLABS * sizeof(struct slab), /* bytes, for a region */

    /* Idle slabs are kept up to the size of those in use, plus the first of these. A program that
     * asks again for memory that was returned may keep that much more, up to the second. */
    IDLE_ALLOWANCE = 4 * MIB,
    MOST_LEARNED = 32 * MIB,

    /* The first region has small pages. With huge ones to be had, the rest of it is passed over
     * once this many slabs have filled. */
    SMALL_HEAP_SLABS = 8,
};

_Static_assert(REGION_SLABS == 64, "a word has one bit for each slab of a region");
_Static_assert(DESCRIPTIONS % PAGE == 0, "a region's descriptions are mapped by themselves");

#define DISTANCE_BELOW_MAPPINGS ((uintptr_t)256 << 30)

enum region_state { REGION_UNMAPPED, REGION_MAPPED, REGION_FOREIGN };

struct slab_set {
    _Atomic size_t count; /* changed only under the lock */
    size_t first;         /* no earlier word has a bit */
    uint64_t words[REGIONS];
};

uint8_t temper_slab_classes[MAX_SLABS];

static struct {
    pthread_mutex_t lock;
    _Atomic size_t used;      /* slabs */
    size_t returned, learned; /* bytes */
    size_t first_unmapped, region_end;
    size_t whole_slabs; /* how many were taken to be used whole */
    char *resident;     /* a region that is all in memory, or NULL */
    _Atomic uint8_t states[REGIONS];
    struct slab_set idle, untouched; /* the free slabs of mapped regions */
} pool; /* All zeros, which is also an unlocked mutex, so that it takes no room in the file. */

static size_t value_of(const _Atomic size_t *counter)
{
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static void add_to(_Atomic size_t *counter, ptrdiff_t change)
{
    atomic_store_explicit(counter, value_of(counter) + (size_t)change, memory_order_relaxed);
}

static void set_add(struct slab_set *set, size_t region, uint64_t slabs)
{
    set->words[region] |= slabs;
    add_to(&set->count, __builtin_popcountll(slabs));
    if (region < set->first)
        set->first = region;
}

static uint64_t set_take_region(struct slab_set *set, size_t region)
{
    uint64_t slabs = set->words[region];
    set->words[region] = 0;
    add_to(&set->count, -__builtin_popcountll(slabs));
    return slabs;
}

static size_t set_take_lowest(struct slab_set *set)
{
    while (!set->words[set->first])
        set->first++;
    uint64_t slabs = set->words[set->first];
    set->words[set->first] = slabs & (slabs - 1);
    add_to(&set->count, -1);
    return set->first * REGION_SLABS + (size_t)__builtin_ctzll(slabs);
}

bool temper_pool_start(uintptr_t mappings)
{
    if (mappings < 2 * DISTANCE_BELOW_MAPPINGS)
        return false;
    temper_heap.base = (mappings - DISTANCE_BELOW_MAPPINGS) / REGION * REGION;
    return true;
}

static enum region_state map_at(void *start, size_t size)
{
    void *mapped = mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == start)
        return REGION_MAPPED;
    if (mapped == MAP_FAILED)
        return REGION_UNMAPPED;
    munmap(mapped, size);
    return REGION_FOREIGN;
}

static void *descriptions_of(size_t region)
{
    return slab_numbered((region + 1) * REGION_SLABS - 1);
}

static bool map_region(void)
{
    size_t region = pool.first_unmapped;
    while (region < REGIONS && pool.states[region] != REGION_UNMAPPED)
        region++;
    pool.first_unmapped = region;
    if (region == REGIONS)
        return false;
    char *start = slab_memory(region * REGION_SLABS);
    enum region_state state = map_at(start, REGION);
    if (state == REGION_MAPPED) {
        state = map_at(descriptions_of(region), DESCRIPTIONS);
        if (state != REGION_MAPPED)
            munmap(start, REGION);
    }
    pool.states[region] = state;
    if (state != REGION_MAPPED)
        return false;
    pool.region_end = region < pool.region_end ? pool.region_end : region + 1;
    set_add(&pool.untouched, region, UINT64_MAX);
    if (region && temper_huge_slabs && temper_huge_slabs(start))
        pool.resident = start;
    return true;
}

static void unmap_region(size_t region)
{
    set_take_region(&pool.untouched, region);
    pool.states[region] = REGION_UNMAPPED;
    if (region < pool.first_unmapped)
        pool.first_unmapped = region;
    munmap(slab_memory(region * REGION_SLABS), REGION);
    munmap(descriptions_of(region), DESCRIPTIONS);
}

static void discard(size_t region, uint64_t slabs)
{
    while (slabs) {
        uint64_t rest = slabs & (slabs + (slabs & -slabs)); /* without the lowest run of ones */
        size_t first = region * REGION_SLABS + (size_t)__builtin_ctzll(slabs);
        madvise(slab_memory(first), (size_t)__builtin_popcountll(slabs ^ rest) * SLAB,
                MADV_DONTNEED);
        slabs = rest;
    }
}

static void release(size_t kept)
{
    int error = errno;
    pool.resident = NULL;
    for (size_t region = pool.region_end; region-- && value_of(&pool.idle.count) * SLAB > kept;) {
        uint64_t slabs = set_take_region(&pool.idle, region);
        set_add(&pool.untouched, region, slabs);
        pool.returned += (size_t)__builtin_popcountll(slabs) * SLAB;
        if (pool.untouched.words[region] == UINT64_MAX)
            unmap_region(region);
        else
            discard(region, slabs);
    }
    errno = error;
}

void temper_pool_release(size_t kept)
{
    pthread_mutex_lock(&pool.lock);
    release(kept);
    pthread_mutex_unlock(&pool.lock);
}

static void learn_from_growth(void)
{
    if (pool.returned && pool.learned < MOST_LEARNED) {
        pool.returned -= SLAB;
        pool.learned += SLAB;
    }
}

struct slab *temper_pool_take(bool whole)
{
    int error = errno;
    pthread_mutex_lock(&pool.lock);
    bool grows = !value_of(&pool.idle.count);
    bool found = !grows || value_of(&pool.untouched.count) || map_region();
    size_t number = found ? set_take_lowest(grows ? &pool.untouched : &pool.idle) : 0;
    add_to(&pool.used, found);
    if (grows)
        learn_from_growth();
    if (temper_huge_slabs && grows && whole && ++pool.whole_slabs == SMALL_HEAP_SLABS)
        set_take_region(&pool.untouched, 0);
    bool absent = (uintptr_t)slab_memory(number) - (uintptr_t)pool.resident >= REGION;
    pthread_mutex_unlock(&pool.lock);
    if (found && grows) {
        temper_balance();
        if (whole && absent) /* One call costs less than the faults of its eight pages. */
            madvise(slab_memory(number), SLAB, MADV_POPULATE_WRITE);
    }
    errno = error;
    return found ? slab_numbered(number) : NULL;
}

void temper_pool_put(struct slab *slab)
{
    size_t number = slab_number(slab);
    pthread_mutex_lock(&pool.lock);
    set_add(&pool.idle, number / REGION_SLABS, UINT64_C(1) << number % REGION_SLABS);
    add_to(&pool.used, -1);
    struct pool_usage usage = temper_pool_usage();
    size_t allowed = usage.used + pool.learned + IDLE_ALLOWANCE;
    if (usage.idle > allowed)
        release(allowed - IDLE_ALLOWANCE / 2);
    pthread_mutex_unlock(&pool.lock);
}

struct pool_usage temper_pool_usage(void)
{
    return (struct pool_usage){value_of(&pool.used) * SLAB, value_of(&pool.idle.count) * SLAB};
}

bool temper_pool_contains(const void *address)
{
    size_t number = slab_number_at(address);
    return number < MAX_SLABS && pool.states[number / REGION_SLABS] == REGION_MAPPED;
}

void temper_pool_set_lock(bool locked)
{
    (locked ? pthread_mutex_lock : pthread_mutex_unlock)(&pool.lock);
}
