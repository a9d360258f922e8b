#include "profile/sort.h"

#include "base/bytes.h"
#include "profile/profile.h"

enum { FEW = 24 };

static void insertion_sort(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed moving = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > moving.key; at--)
            items[at] = items[at - 1];
        items[at] = moving;
    }
}

/* Splits on the highest eight bits in which the keys differ, so it nests at most eight deep. */
static void radix_sort(struct keyed *items, struct keyed *spare, size_t count)
{
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return;
    unsigned shift = 56 - (unsigned)__builtin_clzll(differing | 0x80);
    size_t ends[257] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(items[i].key >> shift & 255) + 1]++;
    for (size_t digit = 1; digit < 256; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[items[i].key >> shift & 255]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, start = 0; shift && start < count; start = ends[digit++])
        if (ends[digit] - start > 1)
            radix_sort(items + start, spare, ends[digit] - start);
}

void sort_keyed(struct keyed *items, size_t count)
{
    struct keyed *spare = count > FEW ? xmalloc(count * sizeof *spare) : NULL;
    radix_sort(items, spare, count);
    free(spare);
}

/* Records whose names agree in their first `depth` bytes. */
struct group {
    size_t start, count, depth;
};

static uint64_t name_key(const struct record *record, size_t depth)
{
    if (depth + 8 <= record->name_length)
        return __builtin_bswap64(load64(record->name + depth));
    if (depth >= record->name_length)
        return 0;
    size_t left = record->name_length - depth;
    if (record->name_length >= 8)
        return __builtin_bswap64(load64(record->name + record->name_length - 8)) << 8 * (8 - left);
    uint64_t key = 0;
    for (size_t i = 0; i < left; i++)
        key |= (uint64_t)(uint8_t)record->name[i] << (56 - 8 * i);
    return key;
}

/* Keys the items by their next eight bytes. Where all the names have ended, it keys them by length
 * if some end in NULs, and else by hash, and only then returns false. */
static bool load_keys(struct keyed *items, size_t count, size_t depth)
{
    bool more = false;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * PREFETCH_AHEAD < count) {
            const struct record *near = items[i + PREFETCH_AHEAD].item.pointer;
            __builtin_prefetch(items[i + 2 * PREFETCH_AHEAD].item.pointer);
            __builtin_prefetch(near->name + (depth < near->name_length ? depth : 0));
        }
        const struct record *record = items[i].item.pointer;
        items[i].key = name_key(record, depth);
        more |= record->name_length > depth;
    }
    if (more)
        return true;
    for (size_t i = 0; i < count; i++) {
        items[i].key = ((const struct record *)items[i].item.pointer)->name_length;
        more |= items[i].key != items[0].key;
    }
    for (size_t i = 0; !more && i < count; i++)
        items[i].key = ((const struct record *)items[i].item.pointer)->hash;
    return more;
}

void sort_records(const struct record **records, size_t count)
{
    struct keyed *all = xmalloc(2 * count * sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i].item.pointer = records[i];
    VEC(struct group) pending = {0};
    vec_push(&pending, (struct group){0, count, 0});
    while (pending.count) {
        struct group group = pending.at[--pending.count];
        struct keyed *items = all + group.start;
        bool more = load_keys(items, group.count, group.depth);
        radix_sort(items, all + count, group.count);
        for (size_t first = 0, end = 1; more && first < group.count; first = end++) {
            while (end < group.count && items[end].key == items[first].key)
                end++;
            if (end - first > 1)
                vec_push(&pending,
                         (struct group){group.start + first, end - first, group.depth + 8});
        }
    }
    for (size_t i = 0; i < count; i++)
        records[i] = all[i].item.pointer;
    vec_free(&pending);
    free(all);
}
