/* Allocation that cannot return NULL, arenas, and growable arrays. Running out of memory ends the
 * process, so check a size read from a file before allocating it. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* libiberty, which temper links, has functions of these names with other parameters. */
#define xmalloc temper_xmalloc
#define xcalloc temper_xcalloc
#define xrealloc temper_xrealloc
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* Memory that is released all at once. Zeroed means empty. For one thread at a time. */
struct arena {
    struct arena_block *blocks;
    char *next, *end;
};

/* Uninitialised, aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_calloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy of `size` bytes, followed by a NUL. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* Moves all of `from`'s memory into `arena`, and leaves `from` empty. */
void arena_adopt(struct arena *arena, struct arena *from);
void arena_free(struct arena *arena);

/* Zeroed memory that lives until exit, for things as few as a command's options and paths. Safe
 * across threads. Not for loops that run as long as the user's program does. */
void *forever_alloc(size_t size) __attribute__((returns_nonnull));

/* A growable array on the heap. Zeroed means empty. The macros evaluate `vec` more than once. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

#define vec_reserve(vec, wanted)                                                                   \
    ((void)((wanted) > (vec)->capacity &&                                                          \
            ((vec)->at = vec_grow((vec)->at, &(vec)->capacity, (wanted), sizeof *(vec)->at))))
#define vec_push(vec, ...)                                                                         \
    (vec_reserve(vec, (vec)->count + 1), (vec)->at[(vec)->count] = (__VA_ARGS__),                  \
     (void)(vec)->count++)
#define vec_free(vec)                                                                              \
    (free((vec)->at), (vec)->at = NULL, (void)((vec)->count = (vec)->capacity = 0))
#define vec_sort(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
