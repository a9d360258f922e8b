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

static void advise(char *start, const char *end)
{
    int error = errno;
    start -= (uintptr_t)start % PAGE;
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    errno = error;
}

void temper_huge_slabs(char *start, char *end, size_t total)
{
    if (total > LARGE_HEAP)
        advise(start, end);
}

/* What the break gains does not inherit the advice for what it had. */
void temper_huge_break(char *start, char *end, size_t total)
{
    static atomic_bool takes_large_steps;
    if (total <= LARGE_HEAP)
        return;
    if (!atomic_exchange(&takes_large_steps, true))
        temper_heap.next.set_option(M_TOP_PAD, GROWTH_STEP);
    advise(start, end);
}

/* All of the mapping gets the advice, since mremap() fails on one that is split. */
void temper_huge_mapping(char *block)
{
    if (glibc_size(block) >= LARGE_BLOCK)
        advise(block - GRAIN, block - GRAIN + glibc_size(block));
}
