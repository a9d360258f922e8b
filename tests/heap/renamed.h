/* Comes before every file of a build under a sanitizer, which has the usual names for itself. */
#pragma once

#include <malloc.h>
#include <stdlib.h>

#define malloc renamed_malloc
#define free renamed_free
#define calloc renamed_calloc
#define realloc renamed_realloc
#define memalign renamed_memalign
#define aligned_alloc renamed_aligned_alloc
#define posix_memalign renamed_posix_memalign
#define malloc_usable_size renamed_usable_size

void *malloc(size_t size);
void free(void *block);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void *memalign(size_t alignment, size_t size);
size_t malloc_usable_size(void *block);
