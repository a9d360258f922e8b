/* C++'s operators, for programs that load the C++ library. That library's own serve when memory
 * runs out, since they call the new-handler and throw. Its aligned and nothrow forms need no
 * stand-ins: they call these, or aligned_alloc() and free(). */
#include "heap.h"

#include <stdlib.h>

static void *new_without_library(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static void delete_without_library(void *block, size_t size)
{
    (void)size;
    free(block);
}

/* These first values stay if the linker dropped the library, as it may when only these were used.
 */
static struct {
    void *(*new_object)(size_t), *(*new_array)(size_t);
    void (*delete_object)(void *), (*delete_array)(void *);
    void (*delete_sized_object)(void *, size_t), (*delete_sized_array)(void *, size_t);
} next = {new_without_library,    new_without_library,   free, free,
          delete_without_library, delete_without_library};

INLINE bool stands_aside(void)
{
    if (LIKELY(temper_heap.active))
        return false;
    temper_find_next();
    return true;
}

OUT_OF_LINE static void *new_object_slowly(size_t size)
{
    void *block = stands_aside() ? NULL : temper_allocate_slowly(size);
    return block ? block : next.new_object(size);
}

OUT_OF_LINE static void *new_array_slowly(size_t size)
{
    void *block = stands_aside() ? NULL : temper_allocate_slowly(size);
    return block ? block : next.new_array(size);
}

ENTRY static void *new_object(size_t size)
{
    return allocate_or(size, new_object_slowly);
}

ENTRY static void *new_array(size_t size)
{
    return allocate_or(size, new_array_slowly);
}

OUT_OF_LINE static void delete_object_slowly(void *block)
{
    (stands_aside() ? next.delete_object : temper_free_slowly)(block);
}

OUT_OF_LINE static void delete_array_slowly(void *block)
{
    (stands_aside() ? next.delete_array : temper_free_slowly)(block);
}

ENTRY static void delete_object(void *block)
{
    free_or(block, delete_object_slowly);
}

ENTRY static void delete_array(void *block)
{
    free_or(block, delete_array_slowly);
}

OUT_OF_LINE static void delete_sized_slowly(void *block, size_t size, bool array)
{
    if (stands_aside())
        (array ? next.delete_sized_array : next.delete_sized_object)(block, size);
    else if (block)
        temper_free_slowly(block);
}

/* The size is not trusted: a program that deletes through a base class may give a wrong one. */
ENTRY static void delete_sized_object(void *block, size_t size)
{
    if (!free_quickly(block))
        delete_sized_slowly(block, size, false);
}

ENTRY static void delete_sized_array(void *block, size_t size)
{
    if (!free_quickly(block))
        delete_sized_slowly(block, size, true);
}

EXPORT(_Znwm, new_object);
EXPORT(_Znam, new_array);
EXPORT(_ZdlPv, delete_object);
EXPORT(_ZdaPv, delete_array);
EXPORT(_ZdlPvm, delete_sized_object);
EXPORT(_ZdaPvm, delete_sized_array);

const struct takeover temper_operators[] = {
    {"_Znwm", new_object, &next.new_object, NULL},
    {"_Znam", new_array, &next.new_array, NULL},
    {"_ZdlPv", delete_object, &next.delete_object, NULL},
    {"_ZdaPv", delete_array, &next.delete_array, NULL},
    {"_ZdlPvm", delete_sized_object, &next.delete_sized_object, NULL},
    {"_ZdaPvm", delete_sized_array, &next.delete_sized_array, NULL},
    {0},
};
