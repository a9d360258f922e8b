/* Value sites: adding them up, and the block in which raw and indexed files store a record's.
 *
 *     u32 size of the block, u32 number of kinds
 *     each kind: u32 kind, u32 sites, u8 number of values for each site, pad8, {value, count}...
 */
#pragma once

#include "profile/profile.h"

/* sum + weight * count, or `limit` with `*saturated` set. */
static inline uint64_t add_weighted(uint64_t sum, uint64_t count, uint64_t weight, uint64_t limit,
                                    bool *saturated)
{
    if (__builtin_mul_overflow(count, weight, &count) || __builtin_add_overflow(sum, count, &sum) ||
        sum > limit) {
        *saturated = true;
        return limit;
    }
    return sum;
}

/* The sum of a site's counts, and its value with the largest one: zeros if it has none. */
double site_total(const struct site *site);
struct value site_commonest(const struct site *site);

/* By rising value, and repeats by falling count. */
void site_sort(const struct site *site);

/* Adds to a sorted site, which stays sorted and may grow into `arena`. Reorders `more`. Repeats of
 * one value pair up by rank, which makes the sum independent of the order of additions. */
void site_add(struct site *sum, const struct site *more, uint64_t weight, struct arena *arena,
              bool *saturated);

/* Points into the block that it was parsed from. */
struct value_block {
    uint32_t site_counts[VALUE_KINDS];
    const uint8_t *site_sizes[VALUE_KINDS];
    size_t value_counts[VALUE_KINDS];
    struct value *values[VALUE_KINDS];
};

enum { VALUE_BLOCK_EMPTY = 8 };

/* `bytes` is an aligned copy of a block, at least VALUE_BLOCK_EMPTY long. Its values are turned to
 * the host's byte order in place. */
bool value_block_parse(struct value_block *block, uint8_t *bytes, size_t size, bool big_endian);
/* Points as many sites as the block has at their values. */
void value_block_sites(const struct value_block *block, struct site *sites);

/* Both cover the kinds below `kinds`. Storing returns the byte after the block. */
size_t value_block_size(const struct record *record, unsigned kinds);
uint8_t *value_block_store(uint8_t *bytes, const struct record *record, unsigned kinds);
