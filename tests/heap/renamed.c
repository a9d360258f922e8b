/* Takes the place of runtime/heap/start.c under a sanitizer. Large blocks are the sanitizer's, with
 * a size before them as glibc's have. */
#include "renamed.h"

#include "../../runtime/heap/heap.h"

#include <stdio.h>
#include <string.h>

struct heap temper_heap;

void *__interceptor_memalign(size_t alignment, size_t size);
void __interceptor_free(void *block);

enum { HEADER = 64 };

static void *large_memalign(size_t alignment, size_t size)
{
    size_t *block =
        (size_t *)((char *)__interceptor_memalign(alignment, HEADER + size + 8) + HEADER);
    block[-1] = (size + 7) & ~(size_t)7;
    return block;
}

static size_t large_size(void *block)
{
    return ((size_t *)block)[-1];
}

static void *large_malloc(size_t size)
{
    return large_memalign(GRAIN, size);
}

static void *large_calloc(size_t count, size_t size)
{
    return memset(large_malloc(count * size), 0, count * size);
}

static void large_free(void *block)
{
    __interceptor_free((char *)block - HEADER);
}

static void *large_realloc(void *block, size_t size)
{
    void *moved = large_malloc(size);
    memcpy(moved, block, size < large_size(block) ? size : large_size(block));
    large_free(block);
    return moved;
}

static int trim_nothing(size_t kept)
{
    (void)kept;
    return 0;
}

static int set_nothing(int option, int value)
{
    (void)option, (void)value;
    return 1;
}

void temper_find_next(void)
{
}

void temper_corrupt(const char *message)
{
    fputs(message, stderr);
    abort();
}

__attribute__((constructor)) static void start(void)
{
    temper_heap.next = (struct next_allocator){.malloc = large_malloc,
                                               .free = large_free,
                                               .calloc = large_calloc,
                                               .realloc = large_realloc,
                                               .memalign = large_memalign,
                                               .usable_size = large_size,
                                               .trim = trim_nothing,
                                               .set_option = set_nothing};
    temper_heap.secret = 0x9e3779b97f4a7c15;
    temper_heap.active = temper_pool_start((uintptr_t)stderr) && temper_cache_start();
}
