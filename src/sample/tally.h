/* Counts, keyed by a pair of numbers. Zeroed means empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct tally_slot {
    uint64_t first, second;
    uint64_t count; /* 0 in a free slot */
};

/* To visit the counts, walk all `capacity` slots. */
struct tally {
    struct tally_slot *slots;
    size_t count, capacity;
};

void tally_grow(struct tally *tally);
void tally_free(struct tally *tally);

static inline struct tally_slot *tally_probe(const struct tally *tally, uint64_t first,
                                             uint64_t second)
{
    uint64_t hash = (first * 0x9e3779b97f4a7c15 + second) * 0xd6e8feb86659fd93;
    for (size_t i = hash >> 32;; i++) {
        struct tally_slot *slot = &tally->slots[i & (tally->capacity - 1)];
        if (!slot->count || (slot->first == first && slot->second == second))
            return slot;
    }
}

static inline uint64_t tally_get(const struct tally *tally, uint64_t first, uint64_t second)
{
    return tally->count ? tally_probe(tally, first, second)->count : 0;
}

/* `count` is not 0. */
static inline void tally_add(struct tally *tally, uint64_t first, uint64_t second, uint64_t count)
{
    if (tally->count * 2 >= tally->capacity)
        tally_grow(tally);
    struct tally_slot *slot = tally_probe(tally, first, second);
    tally->count += !slot->count;
    *slot = (struct tally_slot){first, second, slot->count + count};
}
