/* Counts, keyed by a pair of numbers. Zeroed means empty. */
#pragma once

#include "base/memory.h"
#include "base/table.h"

struct tally_entry {
    uint64_t first, second, count;
};

struct tally {
    struct tally_entry *at; /* in the order of arrival */
    size_t count, capacity;
    struct table positions;
};

/* Adds a pair that tally_locate() did not find. */
void tally_insert(struct tally *tally, struct tally_entry entry, uint64_t hash);
void tally_free(struct tally *tally);

/* NULL if the pair is absent. `*hash` gets its key in the table in either case. */
static inline struct tally_entry *tally_locate(const struct tally *tally, uint64_t first,
                                               uint64_t second, uint64_t *hash)
{
    *hash = first * 0xd6e8feb86659fd93 + second;
    for (uint64_t position; (position = table_get(&tally->positions, *hash).number); ++*hash) {
        struct tally_entry *entry = &tally->at[position - 1];
        if (entry->first == first && entry->second == second)
            return entry;
    }
    return NULL;
}

static inline uint64_t tally_get(const struct tally *tally, uint64_t first, uint64_t second)
{
    uint64_t hash;
    const struct tally_entry *known = tally_locate(tally, first, second, &hash);
    return known ? known->count : 0;
}

__attribute__((always_inline)) static inline void tally_add(struct tally *tally, uint64_t first,
                                                            uint64_t second, uint64_t count)
{
    uint64_t hash;
    struct tally_entry *known = tally_locate(tally, first, second, &hash);
    if (known)
        known->count += count;
    else
        tally_insert(tally, (struct tally_entry){first, second, count}, hash);
}
