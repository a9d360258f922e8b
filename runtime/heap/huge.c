/* Asks for transparent huge pages for a heap that is already large. One fault then brings 2 MiB,
 * and the processor needs fewer entries to map the heap. A small heap would only waste memory so.
 */
#include "heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_HEAP = 4 * MIB,
    LARGE_BLOCK = 4 * MIB,
    GROWTH_STEP = 16 * MIB, /* of glibc's main heap: a huge page must lie wholly inside it */
};

static void advise(char *start, const char *end)
{
    int error = errno;
    start -= (uintptr_t)start % PAGE;
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    errno = error;
}

void temper_huge_slabs(void *start, size_t size, size_t total)
{
    if (total > LARGE_HEAP)
        advise(start, (char *)start + size);
}

/* glibc's main heap ends at the program's break. What the break gains does not inherit advice. */
static void follow_break(void)
{
    static _Atomic(char *) first, seen;
    static atomic_bool takes_large_steps;
    char *end = sbrk(0), *old_end = seen;
    if (LIKELY(end == old_end))
        return;
    seen = end;
    if (!old_end)
        first = end;
    if (!old_end || end < old_end || end - first < LARGE_HEAP)
        return;
    if (!atomic_exchange(&takes_large_steps, true)) {
        temper_heap.next.set_option(M_TOP_PAD, GROWTH_STEP);
        temper_heap.next.set_option(M_TRIM_THRESHOLD, 2 * GROWTH_STEP);
        temper_heap.next.set_option(M_MMAP_THRESHOLD, GROWTH_STEP);
    }
    advise(old_end, end);
}

void temper_huge_block(char *block, size_t size, bool mapped)
{
    if (!mapped)
        follow_break();
    else if (size >= LARGE_BLOCK) /* All of the mapping: mremap() fails on one that is split. */
        advise(block - GRAIN, block - GRAIN + size);
}
