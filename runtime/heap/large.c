/* Blocks that are not small are glibc's. With two heaps, what is free in one cannot serve the other
 * as it stands. So both are counted, and before their sum would pass the most that the program has
 * ever used, the idle memory of either goes back to the system. */
#include "heap.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum {
    SETTLE_BYTES = 512 * KIB, /* A thread's counts may lag by this much. */
    SLACK_BYTES = MIB,        /* Idle memory may raise the peak by this, */
    SLACK_SHARE = 32,         /* and by one part in this many. */
    GROWTH_SHARE = 16, /* A block that is resized keeps up to one part in this many to spare. */
};

/* Bytes of glibc's blocks. `idle` is an estimate of those that were freed and still take memory. */
static _Atomic ptrdiff_t live, idle, peak;
/* What this thread has yet to add to `live`; and what it has taken from new ground meanwhile. A
 * block that is too large for any idle one leaves those idle. */
static PER_THREAD ptrdiff_t unsettled, unsettled_fresh;

void temper_balance(void)
{
    struct pool_usage slabs = temper_pool_usage();
    ptrdiff_t used = (ptrdiff_t)slabs.used + live, most = peak;
    if (used > most)
        atomic_store_explicit(&peak, most = used, memory_order_relaxed);
    ptrdiff_t slack = most / SLACK_SHARE + SLACK_BYTES, room = most - used + slack;
    if ((ptrdiff_t)slabs.idle + idle <= room)
        return;
    if (idle > slack / 2) {
        int error = errno;
        idle = 0;
        temper_heap.next.trim(0);
        errno = error;
    }
    if ((ptrdiff_t)slabs.idle > room - slack / 2)
        temper_pool_release((size_t)(room - slack / 2));
}

void temper_large_settle(void)
{
    ptrdiff_t change = unsettled, reused = change - unsettled_fresh, was_idle = idle;
    bool grows = unsettled_fresh || change > was_idle;
    unsettled = unsettled_fresh = 0;
    live += change;
    atomic_store_explicit(&idle, was_idle > reused ? was_idle - reused : 0, memory_order_relaxed);
    if (grows)
        temper_balance();
}

INLINE void count(ptrdiff_t change, bool mapped)
{
    if (UNLIKELY(mapped)) {
        live += change;
        if (change > 0)
            temper_balance();
        return;
    }
    unsettled += change;
    if (UNLIKELY(unsettled > SETTLE_BYTES || unsettled_fresh > SETTLE_BYTES ||
                 unsettled < -SETTLE_BYTES))
        temper_large_settle();
}

void *temper_large_adopt(void *block)
{
    if (!block || !temper_heap.active)
        return block;
    unsettled_fresh += (ptrdiff_t)temper_growth_note(block);
    count((ptrdiff_t)glibc_size(block), glibc_mapped(block));
    return block;
}

bool temper_make_room(void)
{
    if (!temper_heap.active)
        return false;
    temper_cache_drain();
    temper_recent_clear();
    temper_pool_release(0);
    temper_growth_restrain();
    return true;
}

OUT_OF_LINE static void *ask_glibc(void *(*allocate)(size_t), size_t size)
{
    void *block = allocate(size);
    if (!block && temper_make_room())
        block = allocate(size);
    if (block)
        temper_recent_note(block);
    return temper_large_adopt(block);
}

static void *glibc_calloc(size_t size)
{
    return temper_heap.next.calloc(1, size);
}

void *temper_large_malloc(size_t size)
{
    void *block = temper_recent_take(size);
    return block ? block : ask_glibc(temper_heap.next.malloc, size);
}

void *temper_large_calloc(size_t size)
{
    void *block = temper_recent_take(size);
    return block ? memset(block, 0, size) : ask_glibc(glibc_calloc, size);
}

/* A block that grows a little at a time would cost a copy or a system call at each step. */
void *temper_large_realloc(void *block, size_t size)
{
    temper_recent_forget(block);
    size_t old_size = glibc_size(block);
    bool was_mapped = glibc_mapped(block);
    size_t room = old_size - (was_mapped ? 2 : 1) * sizeof(block_word);
    size_t spare = room > SMALL_LIMIT ? room / GROWTH_SHARE : 0;
    bool creeps = size > room && size - room < spare;
    size_t asked = creeps ? room + spare : size;
    if (was_mapped && temper_huge_room_for)
        asked = temper_huge_room_for(asked);
    if (size <= room && room < asked + spare)
        return block;
    void *moved = temper_heap.next.realloc(block, asked);
    if (!moved && size && temper_make_room())
        moved = temper_heap.next.realloc(block, size);
    if (moved || !size)
        count(-(ptrdiff_t)old_size, was_mapped);
    return temper_large_adopt(moved);
}

void temper_large_discard(void *block)
{
    size_t size = glibc_size(block);
    bool mapped = glibc_mapped(block);
    temper_heap.next.free(block);
    count(-(ptrdiff_t)size, mapped);
    if (UNLIKELY(mapped))
        temper_growth_map_from(size);
}

void temper_large_free(void *block)
{
    if (temper_recent_keep(block))
        return;
    /* The newest blocks lie at the end of glibc's heap, where they would keep it from shrinking. */
    if (UNLIKELY(unsettled - (ptrdiff_t)glibc_size(block) < -SETTLE_BYTES))
        temper_recent_clear();
    temper_large_discard(block);
}
