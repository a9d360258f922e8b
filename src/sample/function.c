/* A function's sorted lists, and sums of functions. */
#include "sample/edit.h"

#include <string.h>

/* One sum of functions. */
struct sum {
    struct arena *arena;
    uint64_t weight;
    unsigned trouble;
};

static void add_function(struct sum *sum, struct sample_function *to,
                         const struct sample_function *from);

struct sample_function *function_new(struct arena *arena, struct sample_name *name)
{
    struct sample_function *function = arena_alloc(arena, sizeof *function);
    *function = (struct sample_function){.name = name};
    return function;
}

int entry_compare(const struct sample_entry *a, const struct sample_entry *b)
{
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return a->name == b->name ? 0 : name_compare(a->name, b->name);
}

static int entry_order(const void *a, const void *b)
{
    return entry_compare(a, b);
}

static void reserve(struct arena *arena, struct sample_list *list, size_t wanted)
{
    if (wanted <= list->capacity)
        return;
    size_t grown = list->capacity + list->capacity / 2;
    list->capacity = wanted > grown ? wanted : grown;
    struct sample_entry *entries = arena_alloc(arena, list->capacity * sizeof *entries);
    if (list->count)
        memcpy(entries, list->at, list->count * sizeof *entries);
    list->at = entries;
}

void list_append(struct arena *arena, struct sample_list *list, struct sample_entry entry)
{
    reserve(arena, list, list->count + 1);
    list->at[list->count++] = entry;
}

struct sample_list list_copy(struct arena *arena, const struct sample_entry *entries, size_t count)
{
    if (!count)
        return (struct sample_list){0};
    size_t size = count * sizeof *entries;
    return (struct sample_list){memcpy(arena_alloc(arena, size), entries, size), count, count};
}

/* The first entry from `low` on that is not before `key`. A key without a name is before all the
 * entries at its place. */
static uint32_t lower_bound(const struct sample_list *list, uint32_t low,
                            const struct sample_entry *key)
{
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct sample_entry *entry = &list->at[middle];
        if (key->name ? entry_compare(entry, key) < 0 : entry->place < key->place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct sample_list list_at(const struct sample_list *list, uint64_t place)
{
    uint32_t first = lower_bound(list, 0, &(struct sample_entry){.place = place}), last = first;
    while (last < list->count && list->at[last].place == place)
        last++;
    return (struct sample_list){last > first ? list->at + first : NULL, last - first, 0};
}

static bool holds(const struct sample_list *list, uint32_t index, const struct sample_entry *key)
{
    return index < list->count && list->at[index].place == key->place &&
           list->at[index].name == key->name;
}

struct sample_entry *list_find(const struct sample_list *list, uint64_t place,
                               struct sample_name *name)
{
    struct sample_entry key = {.place = place, .name = name};
    uint32_t index = lower_bound(list, 0, &key);
    return holds(list, index, &key) ? &list->at[index] : NULL;
}

static inline void add_count(struct sum *sum, uint64_t *to, uint64_t count)
{
    if (__builtin_mul_overflow(count, sum->weight, &count) ||
        __builtin_add_overflow(*to, count, to)) {
        *to = UINT64_MAX;
        sum->trouble |= SAMPLE_OVERFLOW;
    }
}

static inline void add_entry(struct sum *sum, struct sample_entry *to,
                             const struct sample_entry *from, bool inlinee)
{
    if (inlinee)
        add_function(sum, to->callee, from->callee);
    else
        add_count(sum, &to->count, from->count);
}

/* Inserts the `missing` entries that only `from` has, from the back so that each moves once. */
static void insert_missing(struct sum *sum, struct sample_list *to, const struct sample_list *from,
                           uint32_t missing, bool inlinees)
{
    reserve(sum->arena, to, (size_t)to->count + missing);
    uint32_t old = to->count, next = from->count;
    to->count += missing;
    while (missing) {
        const struct sample_entry *entry = &from->at[next - 1];
        int order = old ? entry_compare(&to->at[old - 1], entry) : -1;
        struct sample_entry *slot = &to->at[old + missing - 1];
        if (order >= 0) {
            *slot = to->at[--old];
        } else {
            *slot = (struct sample_entry){.place = entry->place, .name = entry->name};
            if (inlinees)
                slot->callee = function_new(sum->arena, entry->name);
            add_entry(sum, slot, entry, inlinees);
            missing--;
        }
        next -= order <= 0;
    }
}

static inline void add_list(struct sum *sum, struct sample_list *to, const struct sample_list *from,
                            bool inlinees)
{
    uint32_t missing = 0, index = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        const struct sample_entry *entry = &from->at[i];
        if (!holds(to, index, entry))
            index = lower_bound(to, index, entry);
        if (holds(to, index, entry))
            add_entry(sum, &to->at[index++], entry, inlinees);
        else
            missing++;
    }
    if (missing)
        insert_missing(sum, to, from, missing, inlinees);
}

static void add_function(struct sum *sum, struct sample_function *to,
                         const struct sample_function *from)
{
    if (to->checksum && to->checksum != from->checksum) {
        sum->trouble |= SAMPLE_CHECKSUM_DIFFERS;
        return;
    }
    if (!to->total && !to->attributes)
        to->attributes = from->attributes;
    to->checksum = from->checksum;
    add_count(sum, &to->total, from->total);
    add_count(sum, &to->head, from->head);
    add_list(sum, &to->lines, &from->lines, false);
    add_list(sum, &to->calls, &from->calls, false);
    add_list(sum, &to->vtables, &from->vtables, false);
    add_list(sum, &to->inlinees, &from->inlinees, true);
}

unsigned function_add(struct arena *arena, struct sample_function *to,
                      const struct sample_function *from, uint64_t weight)
{
    struct sum sum = {arena, weight, 0};
    add_function(&sum, to, from);
    return sum.trouble;
}

/* Lists from files are nearly in order: only the targets of one call are not. So sort by insertion
 * for as long as that stays cheap. */
static void sort_list(struct sample_list *list, uint32_t sorted)
{
    size_t moves = 0;
    for (uint32_t i = sorted; i < list->count; i++) {
        struct sample_entry entry = list->at[i];
        uint32_t slot = i;
        for (; slot && entry_compare(&list->at[slot - 1], &entry) > 0; slot--)
            list->at[slot] = list->at[slot - 1];
        list->at[slot] = entry;
        if ((moves += i - slot) > 8 * (size_t)list->count) {
            qsort(list->at, list->count, sizeof entry, entry_order);
            return;
        }
    }
}

static inline void settle_list(struct sum *sum, struct sample_list *list, bool inlinees)
{
    uint32_t sorted = 1;
    while (sorted < list->count && entry_compare(&list->at[sorted - 1], &list->at[sorted]) < 0)
        sorted++;
    if (sorted >= list->count)
        return;
    sort_list(list, sorted);
    uint32_t last = 0;
    for (uint32_t i = 1; i < list->count; i++) {
        if (holds(list, last, &list->at[i]))
            add_entry(sum, &list->at[last], &list->at[i], inlinees);
        else
            list->at[++last] = list->at[i];
    }
    list->count = last + 1;
}

unsigned function_settle(struct arena *arena, struct sample_function *function)
{
    struct sum sum = {arena, 1, 0};
    settle_list(&sum, &function->lines, false);
    settle_list(&sum, &function->calls, false);
    settle_list(&sum, &function->vtables, false);
    settle_list(&sum, &function->inlinees, true);
    return sum.trouble;
}

uint64_t function_entry_count(const struct sample_function *function)
{
    if (function->name->frames && function->head)
        return function->head;
    const struct sample_list *lines = &function->lines, *inlinees = &function->inlinees;
    uint64_t count = 0;
    if (lines->count && (!inlinees->count || lines->at[0].place < inlinees->at[0].place))
        count = lines->at[0].count;
    else
        for (uint32_t i = 0; i < inlinees->count && inlinees->at[i].place == inlinees->at[0].place;
             i++)
            count = count_add(count, function_entry_count(inlinees->at[i].callee));
    return count ? count : function->total > 0;
}

struct sample_function *sample_function(struct sample_profile *profile, struct sample_name *name)
{
    if (!name->function) {
        name->function = function_new(&profile->arena, name);
        vec_push(&profile->functions, name->function);
    }
    return name->function;
}
