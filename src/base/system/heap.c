#include "base/system/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { RESERVED = 512 << 20, SMALL_PAGES = 1 << 20, DEFAULT_MMAP_MAX = 65536 };

/* Page faults and TLB misses were a third of the time of merging or showing a 6 MB profile. Growing
 * the heap in advance costs address space only, so it is not done when that is limited.
 * The price: a virtual machine that returns free memory to its host is slow to get huge pages back.
 */
void heap_use_huge_pages(void)
{
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY ||
        getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY)
        return;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    if (!mallopt(M_MMAP_MAX, 0)) /* It is not glibc's allocator. */
        return;
    char *block = malloc(RESERVED);
    if (block)
        madvise(block + SMALL_PAGES - (uintptr_t)block % SMALL_PAGES + SMALL_PAGES,
                RESERVED - 3 * SMALL_PAGES, MADV_HUGEPAGE);
    free(block);
    mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX);
}
