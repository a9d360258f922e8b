/* C++'s dynamic_cast. The library walks the class hierarchy, and compares the names of classes on
 * its way. Its answer depends on virtual tables and types alone, so it is asked once. */
#include "wrap.h"

#include <stdatomic.h>
#include <stddef.h>

enum { SLOT_BITS = 11, PROBES = 4 };

/* The start of a polymorphic object. Its table has the distance to the whole object at -2. */
struct object {
    const ptrdiff_t *table;
};

/* A slot is written once, by the thread that sets `taken`, and counts once it has a `table`. */
static struct slot {
    _Atomic(const ptrdiff_t *) table;
    const ptrdiff_t *whole_table; /* Under construction, parts of one object differ in type. */
    const void *from, *to;
    int32_t shift;
    bool fails;
    atomic_bool taken;
} slots[(1 << SLOT_BITS) + PROBES];

extern const char __ehdr_start[] __attribute__((weak, visibility("hidden")));

/* Another file's table may be unloaded, and a new one take its address. */
static bool is_in_this_file(const ptrdiff_t *table)
{
    uintptr_t address = (uintptr_t)table, start = (uintptr_t)__ehdr_start;
    return start && address > start && address < (uintptr_t)slots;
}

static const ptrdiff_t *whole_table_of(const struct object *object)
{
    return ((const struct object *)((const char *)object + object->table[-2]))->table;
}

static void remember(struct slot *slot, const struct object *object, const void *from,
                     const void *to, const char *result)
{
    const ptrdiff_t *whole_table = whole_table_of(object);
    ptrdiff_t shift = result ? result - (const char *)object : 0;
    if (!is_in_this_file(object->table) || !is_in_this_file(whole_table) ||
        shift != (int32_t)shift || atomic_exchange(&slot->taken, true))
        return;
    slot->whole_table = whole_table;
    slot->from = from;
    slot->to = to;
    slot->shift = (int32_t)shift;
    slot->fails = !result;
    atomic_store_explicit(&slot->table, object->table, memory_order_release);
}

WRAPPER(void *, __dynamic_cast, struct object *object, const void *from, const void *to,
        ptrdiff_t hint)
{
    if (!MAY(__dynamic_cast) || !object)
        return __real___dynamic_cast(object, from, to, hint);
    uint64_t key = (uintptr_t)object->table ^ ((uintptr_t)to << 20) ^ ((uintptr_t)from << 40);
    struct slot *slot = &slots[key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    for (const struct slot *end = slot + PROBES; slot < end; slot++) {
        const ptrdiff_t *table = atomic_load_explicit(&slot->table, memory_order_acquire);
        if (table == object->table && slot->to == to && slot->from == from &&
            slot->whole_table == whole_table_of(object))
            return HIT(__dynamic_cast, slot->fails ? NULL : (char *)object + slot->shift);
        if (!table) {
            void *result = __real___dynamic_cast(object, from, to, hint);
            remember(slot, object, from, to, result);
            return result;
        }
    }
    return __real___dynamic_cast(object, from, to, hint);
}
