/* malloc() and its relatives. The C library's valloc(), pvalloc() and reallocarray() need no
 * stand-ins: the first two never give a small block, and the third calls realloc(). */
#include "heap.h"

#include <errno.h>
#include <string.h>

static const struct next_allocator *next(void)
{
    if (UNLIKELY(!temper_heap.next.usable_size))
        temper_find_next();
    return &temper_heap.next;
}

static void *take_small(size_t size)
{
    return size <= SMALL_LIMIT ? temper_cache_take(size ? class_for(size) : 1) : NULL;
}

OUT_OF_LINE void *temper_allocate_slowly(size_t size)
{
    if (!temper_heap.active)
        return next()->malloc(size);
    void *block = take_small(size);
    return block ? block : temper_large_malloc(size);
}

static void reject_empty_slab(const void *block)
{
    if (UNLIKELY(temper_pool_contains(block)))
        temper_corrupt("free(): double free or invalid pointer\n");
}

OUT_OF_LINE void temper_free_slowly(void *block)
{
    size_t size_class = class_at(block);
    if (size_class) {
        temper_cache_put(block, size_class);
    } else if (temper_heap.active) {
        reject_empty_slab(block);
        temper_large_free(block);
    } else {
        next()->free(block);
    }
}

ENTRY static void *heap_malloc(size_t size)
{
    return allocate_or(size, temper_allocate_slowly);
}

ENTRY static void heap_free(void *block)
{
    free_or(block, temper_free_slowly);
}

/* Most blocks are a few grains, for which a call costs more than the work. */
enum { INLINE_GRAINS = 4 };

/* For a size whose bound it knows, gcc would use a string instruction, which is slow to start. */
INLINE size_t hidden_size(size_t size_class)
{
    size_t size = size_class * GRAIN;
    __asm__("" : "+r"(size));
    return size;
}

INLINE void *clear_small(char *block, size_t size_class)
{
    if (size_class > INLINE_GRAINS)
        return memset(block, 0, hidden_size(size_class));
    size_t last = (size_class - 1) * GRAIN, middle = size_class / 2 * GRAIN;
    memset(block, 0, GRAIN);
    memset(block + middle, 0, GRAIN);
    memset(block + last - middle, 0, GRAIN);
    memset(block + last, 0, GRAIN);
    return block;
}

INLINE void copy_small(char *to, const char *from, size_t size_class)
{
    if (size_class > INLINE_GRAINS) {
        memcpy(to, from, hidden_size(size_class));
        return;
    }
    size_t last = (size_class - 1) * GRAIN, middle = size_class / 2 * GRAIN;
    memcpy(to, from, GRAIN);
    memcpy(to + middle, from + middle, GRAIN);
    memcpy(to + last - middle, from + last - middle, GRAIN);
    memcpy(to + last, from + last, GRAIN);
}

OUT_OF_LINE static void *calloc_slowly(size_t count, size_t each)
{
    size_t size;
    if (!temper_heap.active || __builtin_mul_overflow(count, each, &size))
        return next()->calloc(count, each);
    void *block = take_small(size);
    return block ? clear_small(block, class_at(block)) : temper_large_calloc(size);
}

ENTRY static void *heap_calloc(size_t count, size_t each)
{
    size_t size;
    if (UNLIKELY(__builtin_mul_overflow(count, each, &size) || size > SMALL_LIMIT))
        return calloc_slowly(count, each);
    struct bin *bin = &temper_bins[class_for(size)];
    if (UNLIKELY(bin->top == bin->empty))
        return calloc_slowly(count, each);
    return clear_small(bin_pop(bin), class_for(size));
}

OUT_OF_LINE static void *resize_large(void *block, size_t size)
{
    if (!temper_heap.active)
        return next()->realloc(block, size);
    reject_empty_slab(block);
    return temper_large_realloc(block, size);
}

OUT_OF_LINE static void *resize(void *block, size_t size)
{
    size_t old_class = class_at(block);
    if (!old_class)
        return resize_large(block, size);
    if (!looks_in_use(block, &temper_bins[old_class]))
        temper_cache_check(block, old_class);
    if (UNLIKELY(!size)) {
        heap_free(block);
        return NULL;
    }
    /* A block that shrinks by more than a quarter moves, since the rest of it is of no other use.
     */
    bool fits = size <= old_class * GRAIN;
    if (fits && class_for(size) >= old_class - old_class / 4)
        return block;
    void *moved = allocate_or(size, temper_allocate_slowly);
    if (UNLIKELY(!moved))
        return fits ? block : NULL;
    copy_small(moved, block, fits ? class_for(size) : old_class);
    free_or(block, temper_free_slowly);
    return moved;
}

ENTRY static void *heap_realloc(void *block, size_t size)
{
    return block ? resize(block, size) : allocate_or(size, temper_allocate_slowly);
}

/* A block is aligned to every power of two that divides its size. */
static void *take_aligned(size_t alignment, size_t size)
{
    bool usual = alignment >= sizeof(void *) && !(alignment & (alignment - 1));
    if (!temper_heap.active || !usual || size > SMALL_LIMIT)
        return NULL;
    return take_small(size ? (size + alignment - 1) & -alignment : alignment);
}

static void *allocate_aligned(void *(*next_function)(size_t, size_t), size_t alignment, size_t size)
{
    void *block = take_aligned(alignment, size);
    if (block)
        return block;
    block = next_function(alignment, size);
    if (!block && temper_make_room())
        block = next_function(alignment, size);
    return temper_large_adopt(block);
}

ENTRY static void *heap_memalign(size_t alignment, size_t size)
{
    return allocate_aligned(next()->memalign, alignment, size);
}

ENTRY static void *heap_aligned_alloc(size_t alignment, size_t size)
{
    return allocate_aligned(next()->aligned_alloc, alignment, size);
}

ENTRY static int heap_posix_memalign(void **result, size_t alignment, size_t size)
{
    void *block = take_aligned(alignment, size);
    if (block) {
        *result = block;
        return 0;
    }
    int error = next()->posix_memalign(result, alignment, size);
    if (error == ENOMEM && temper_make_room())
        error = next()->posix_memalign(result, alignment, size);
    if (!error)
        temper_large_adopt(*result);
    return error;
}

ENTRY static size_t heap_usable_size(void *block)
{
    size_t size_class = class_at(block);
    return size_class ? size_class * GRAIN : next()->usable_size(block);
}

EXPORT(malloc, heap_malloc);
EXPORT(free, heap_free);
EXPORT(calloc, heap_calloc);
EXPORT(realloc, heap_realloc);
EXPORT(memalign, heap_memalign);
EXPORT(aligned_alloc, heap_aligned_alloc);
EXPORT(posix_memalign, heap_posix_memalign);
EXPORT(malloc_usable_size, heap_usable_size);

const struct takeover temper_family[] = {
    {"malloc", heap_malloc, &temper_heap.next.malloc, "GLIBC_2.2.5"},
    {"free", heap_free, &temper_heap.next.free, "GLIBC_2.2.5"},
    {"calloc", heap_calloc, &temper_heap.next.calloc, "GLIBC_2.2.5"},
    {"realloc", heap_realloc, &temper_heap.next.realloc, "GLIBC_2.2.5"},
    {"memalign", heap_memalign, &temper_heap.next.memalign, "GLIBC_2.2.5"},
    {"aligned_alloc", heap_aligned_alloc, &temper_heap.next.aligned_alloc, "GLIBC_2.16"},
    {"posix_memalign", heap_posix_memalign, &temper_heap.next.posix_memalign, "GLIBC_2.2.5"},
    {"malloc_usable_size", heap_usable_size, &temper_heap.next.usable_size, "GLIBC_2.2.5"},
    {"malloc_trim", NULL, &temper_heap.next.trim, "GLIBC_2.2.5"},
    {"mallopt", NULL, &temper_heap.next.set_option, "GLIBC_2.2.5"},
    {0},
};
