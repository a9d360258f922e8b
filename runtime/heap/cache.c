/* Each thread keeps a stack of free blocks for each class, and trades with the arenas in batches.
 * A block may be freed by any thread: it joins that thread's stack, and later its own slab. */
#include "heap.h"

#include <pthread.h>
#include <string.h>

enum {
    BIN_BYTES = 16 * KIB,
    FEWEST_SLOTS = 32,
    MOST_SLOTS = 128,

    /* A block in a stack keeps its whole slab from other uses. So a class that only overflows,
     * as it does while a large structure is freed, gets a short stack until its next refill. */
    DRAINING_OVERFLOWS = 16,
    DRAINING_SLOTS = 8,

    /* The C library frees a few blocks after a thread's destructors, too late to clean up. */
    FREES_BEFORE_CACHING = 64,
    /* After a failure to get a slab, this many blocks come from the C library. */
    DETOUR_BLOCKS = 1024,
};

PER_THREAD struct bin temper_bins[CLASSES] __attribute__((aligned(64)));

static PER_THREAD struct {
    struct arena *arena; /* NULL while the thread has no cache */
    void **unused_slots;
    unsigned early_frees, detour;
    bool ended;
} thread;

static pthread_key_t exit_key;
static size_t slots_per_thread = 1; /* bin_pop() reads one past the last stack. */

static size_t slots_for(size_t size_class)
{
    unsigned slots = BIN_BYTES / GRAIN / (unsigned)size_class;
    return slots < FEWEST_SLOTS ? FEWEST_SLOTS : slots > MOST_SLOTS ? MOST_SLOTS : slots;
}

static void keep_newest(size_t size_class, size_t kept)
{
    struct bin *bin = &temper_bins[size_class];
    temper_arena_put(bin->top + kept, (size_t)(bin->empty - bin->top) - kept, size_class);
    if (kept)
        memmove(bin->empty - kept, bin->top, kept * sizeof *bin->top);
    bin->top = bin->empty - kept;
}

void temper_cache_drain(void)
{
    if (!thread.arena)
        return;
    for (size_t size_class = 1; size_class < CLASSES; size_class++)
        if (temper_bins[size_class].top != temper_bins[size_class].empty)
            keep_newest(size_class, 0);
    temper_arena_drop_spares(thread.arena);
}

static void end_thread(void *slots)
{
    temper_cache_drain();
    temper_arena_leave(thread.arena);
    temper_large_settle();
    memset(temper_bins, 0, sizeof temper_bins);
    thread.arena = NULL;
    thread.ended = true;
    temper_heap.next.free(slots);
}

bool temper_cache_start(void)
{
    for (size_t size_class = 1; size_class < CLASSES; size_class++)
        slots_per_thread += slots_for(size_class);
    return pthread_key_create(&exit_key, end_thread) == 0;
}

static bool start_thread(void)
{
    if (thread.ended || &temper_no_slabs)
        return false;
    void **slots = temper_heap.next.malloc(slots_per_thread * sizeof *slots);
    if (!slots)
        return false;
    thread.unused_slots = slots;
    thread.arena = temper_arena_join();
    if (pthread_setspecific(exit_key, slots) != 0)
        end_thread(slots);
    return !thread.ended;
}

/* Stacks get their slots on first use, so that a short run touches few pages. */
static struct bin *open_bin(size_t size_class)
{
    struct bin *bin = &temper_bins[size_class];
    if (LIKELY(bin->empty))
        return bin;
    if (!thread.arena && !start_thread())
        return NULL;
    bin->full = thread.unused_slots;
    thread.unused_slots += slots_for(size_class);
    bin->top = bin->empty = thread.unused_slots;
    bin->reciprocal = reciprocal_of(size_class);
    return bin;
}

static bool refill(struct bin *bin, size_t size_class)
{
    if (thread.detour) {
        thread.detour--;
        return false;
    }
    size_t slots = slots_for(size_class), wanted = slots / 2;
    size_t count = temper_arena_take(thread.arena, size_class, bin->empty - wanted, wanted);
    if (count < wanted)
        memmove(bin->empty - count, bin->empty - wanted, count * sizeof *bin->top);
    bin->top = bin->empty - count;
    bin->full = bin->empty - slots;
    bin->overflows = 0;
    thread.detour = count ? 0 : DETOUR_BLOCKS;
    return count;
}

void *temper_cache_take(size_t size_class)
{
    struct bin *bin = open_bin(size_class);
    if (!bin || (bin->top == bin->empty && !refill(bin, size_class)))
        return NULL;
    return bin_pop(bin);
}

void temper_cache_check(void *block, size_t size_class)
{
    if (!starts_block(block, reciprocal_of(size_class)))
        temper_corrupt("free(): invalid pointer\n");
    if (((block_word *)block)[1] != free_mark(block))
        return;
    const struct bin *bin = &temper_bins[size_class];
    bool is_free = temper_arena_holds(block);
    for (void **slot = bin->top; slot != bin->empty; slot++)
        is_free |= *slot == block;
    if (is_free)
        temper_corrupt("free(): double free detected\n");
}

static void make_room(struct bin *bin, size_t size_class)
{
    if (bin->overflows < DRAINING_OVERFLOWS) {
        bin->overflows++;
        keep_newest(size_class, (size_t)(bin->empty - bin->full) / 2);
    } else {
        /* A consumer of another thread's blocks must keep up with it, so it locks less often. */
        bool own = slab_numbered(slab_number_at(*bin->top))->arena == thread.arena;
        keep_newest(size_class, 0);
        bin->full = bin->empty - (own ? DRAINING_SLOTS : FEWEST_SLOTS);
    }
}

void temper_cache_put(void *block, size_t size_class)
{
    if (!looks_in_use(block, &temper_bins[size_class]))
        temper_cache_check(block, size_class);
    bool caches = thread.arena || ++thread.early_frees > FREES_BEFORE_CACHING;
    struct bin *bin = caches ? open_bin(size_class) : NULL;
    if (!bin) {
        ((block_word *)block)[1] = free_mark(block);
        temper_arena_put(&block, 1, size_class);
        return;
    }
    if (bin->top == bin->full)
        make_room(bin, size_class);
    bin_push(bin, block);
}
