/* How glibc's heap grows and shrinks. It returns its end to the system as soon as 128 KiB is free
 * there. Small blocks used to be in the way of that; without them, a program that works in rounds
 * would fault the same pages in again each round. So the limit starts higher and learns.
 *
 * Setting any limit stops glibc from adjusting the size from which a block gets its own mapping,
 * so its rule for that is repeated here. Threads may race to set a limit; either value will do. */
#include "heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    FIRST_TRIM = MIB,
    MOST_LEARNED_TRIM = 32 * MIB,
    MOST_UNMAPPED = 32 * MIB, /* glibc's own bound */
    USUAL_PAD = 128 * KIB,    /* and what it adds to each growth */
};

static _Atomic size_t trim_from, map_from;
static _Atomic(char *) first_break, last_break, highest; /* the end of any block so far */

static void raise_limit(_Atomic size_t *limit, int option, size_t bytes)
{
    if (bytes > *limit) {
        *limit = bytes;
        temper_heap.next.set_option(option, (int)bytes);
    }
}

void temper_growth_trim_from(size_t size)
{
    raise_limit(&trim_from, M_TRIM_THRESHOLD, size);
}

OUT_OF_LINE static void follow_break(char *end, size_t block_size)
{
    int error = errno;
    char *old_end = atomic_exchange(&last_break, end);
    if (!old_end) {
        first_break = end;
        temper_growth_trim_from(FIRST_TRIM);
    } else if (end < old_end) {
        if (highest > end)
            highest = end;
        size_t twice = 2 * (size_t)(old_end - end);
        temper_growth_trim_from(twice < MOST_LEARNED_TRIM ? twice : MOST_LEARNED_TRIM);
    } else {
        /* Blocks this small have a header in each page, so every page is about to be touched. */
        if (block_size <= PAGE + PAGE / 8 && end - old_end <= 2L * USUAL_PAD)
            madvise(old_end, (size_t)(end - old_end), MADV_POPULATE_WRITE);
        if (temper_huge_break)
            temper_huge_break(old_end, end, end > first_break ? (size_t)(end - first_break) : 0);
    }
    errno = error;
}

size_t temper_growth_note(void *block)
{
    if (glibc_mapped(block)) {
        if (temper_huge_mapping)
            temper_huge_mapping(block);
        return 0;
    }
    size_t size = glibc_size(block);
    char *end = sbrk(0), *block_end = (char *)block + size;
    if (UNLIKELY(end != last_break))
        follow_break(end, size);
    char *old_highest = atomic_load_explicit(&highest, memory_order_relaxed);
    if (LIKELY(block_end <= old_highest) || block_end > end)
        return 0;
    atomic_store_explicit(&highest, block_end, memory_order_relaxed);
    return old_highest > (char *)block ? (size_t)(block_end - old_highest) : size;
}

void temper_growth_map_from(size_t size)
{
    if (size > MOST_UNMAPPED)
        return;
    raise_limit(&map_from, M_MMAP_THRESHOLD, size);
    temper_growth_trim_from(2 * size);
}

void temper_growth_restrain(void)
{
    if (temper_huge_break)
        temper_heap.next.set_option(M_TOP_PAD, USUAL_PAD);
}
