#include "base/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_BLOCK = 16 << 10, LARGEST_BLOCK = 4 << 20 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

static void *checked(void *block)
{
    if (!block) {
        fputs("temper: out of memory\n", stderr);
        _exit(1);
    }
    return block;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size ? size : 1));
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        checked(NULL);
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t grown = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK;
        size_t usual = grown < LARGEST_BLOCK ? grown : LARGEST_BLOCK;
        size_t block_size = size > usual ? size : usual;
        struct arena_block *block = xmalloc(sizeof *block + block_size);
        *block = (struct arena_block){arena->blocks, block_size};
        arena->blocks = block;
        if (size > usual) /* A block of its own: keep filling the current one. */
            return block->bytes;
        arena->next = block->bytes;
        arena->end = block->bytes + block_size;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_calloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        checked(NULL);
    return memset(arena_alloc(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1);
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void arena_adopt(struct arena *arena, struct arena *from)
{
    struct arena_block **last = &arena->blocks;
    while (*last)
        last = &(*last)->older;
    *last = from->blocks;
    *from = (struct arena){0};
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}

void *forever_alloc(size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct arena arena;
    pthread_mutex_lock(&lock);
    void *block = arena_calloc(&arena, 1, size);
    pthread_mutex_unlock(&lock);
    return block;
}

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t doubled = *capacity ? *capacity * 2 : 8;
    *capacity = wanted > doubled ? wanted : doubled;
    return xrealloc(items, *capacity, item_size);
}
