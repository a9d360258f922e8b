/* Asks for transparent huge pages for a heap that is already large. One fault then brings 2 MiB,
 * and the processor needs fewer entries to map the heap. A small heap would only waste memory. */
#include "heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>

enum {
    LARGE_HEAP = 2 * MIB,
    LARGE_BLOCK = 4 * MIB,
    GROWTH_STEP = 16 * MIB, /* of glibc's main heap: a huge page must lie wholly inside it */
};

static atomic_bool takes_large_steps;

static bool advise(char *start, const char *end)
{
    int error = errno;
    start -= (uintptr_t)start % PAGE;
    bool advised = madvise(start, (size_t)(end - start), MADV_HUGEPAGE) == 0;
    errno = error;
    return advised;
}

bool temper_huge_slabs(char *start)
{
    return advise(start, start + HUGE_PAGE) && madvise(start, HUGE_PAGE, MADV_POPULATE_WRITE) == 0;
}

static void take_large_steps(void)
{
    if (atomic_exchange(&takes_large_steps, true))
        return;
    temper_heap.next.set_option(M_TOP_PAD, GROWTH_STEP);
    temper_growth_map_from(LARGE_BLOCK);
    temper_growth_trim_from(GROWTH_STEP + LARGE_BLOCK);
}

/* What the break gains does not inherit the advice for what it had. */
void temper_huge_break(char *start, char *end, size_t total)
{
    if (total > LARGE_HEAP)
        take_large_steps();
    if (takes_large_steps)
        advise(start, end);
}

/* Smaller mappings seldom hold a whole huge page, so many of them are better in the main heap. */
void temper_huge_mapping(char *block)
{
    static _Atomic size_t smaller_bytes;
    size_t size = glibc_size(block);
    if (size >= LARGE_BLOCK ||
        size == HUGE_PAGE) /* All of the mapping: mremap() fails on one that is split. */
        advise(block - GRAIN, block - GRAIN + size);
    else if ((smaller_bytes += size) > LARGE_BLOCK)
        take_large_steps();
}

/* The kernel aligns a mapping to a huge page if its size is a multiple of one. */
size_t temper_huge_room_for(size_t size)
{
    enum { OVERHEAD = 2 * GRAIN }; /* of glibc's, in a mapping */
    if (size < HUGE_PAGE || size > PTRDIFF_MAX)
        return size;
    return size + -(size + OVERHEAD) % HUGE_PAGE;
}
