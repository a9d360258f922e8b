/* Wins back much of what a miss costs. A short compile spends 4% of its time in page faults on the
 * heap, so the heap's next stretch is put in huge pages. Only what is touched takes memory. */
#include "plugin/repo/session.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The thresholds are those to which glibc raises them by itself, once it has seen large blocks. */
enum { HUGE_PAGE = 2 << 20, MMAP_THRESHOLD = 32 << 20, TRIM_THRESHOLD = 64 << 20 };

/* Takes up the heap below the first huge page, and is never touched. */
static void *volatile filler;

/* clang loads its plugins before it reads the source. */
__attribute__((constructor)) static void use_huge_pages(void)
{
    if (!session_wanted())
        return;
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD);
    size_t size = MMAP_THRESHOLD - HUGE_PAGE;
    char *stretch = malloc(size);
    if (!stretch)
        return;
    size_t below = HUGE_PAGE - (uintptr_t)stretch % HUGE_PAGE;
    madvise(stretch + below, size - below, MADV_HUGEPAGE);
    filler = realloc(stretch, below);
}
