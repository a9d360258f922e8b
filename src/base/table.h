/* A hash table from 64-bit keys to a word that is not zero. Zeroed means empty.
 *
 * Longer keys, as in base/map.h, are kept in an array, and the table leads from a key's hash to its
 * position there plus 1. Should another key have that hash, another number is tried. */
#pragma once

#include <stddef.h>
#include <stdint.h>

union table_value {
    uint64_t number;
    const void *pointer;
};

struct table {
    struct table_slot {
        uint64_t key;
        union table_value value;
    } *slots;
    size_t count, capacity;
    unsigned shift;
};

/* One key from two small numbers. */
static inline uint64_t table_pair(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

/* Makes room for `count` entries in all. */
void table_reserve(struct table *table, size_t count);
void table_free(struct table *table);

/* Where the search for `key` starts. The table must have room reserved. */
static inline size_t table_home(const struct table *table, uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15 >> table->shift);
}

static inline struct table_slot *table_slot(const struct table *table, uint64_t key)
{
    size_t at = table_home(table, key);
    while (table->slots[at].key != key && table->slots[at].value.number)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

/* Zero if the key is absent. */
static inline union table_value table_get(const struct table *table, uint64_t key)
{
    return table->count ? table_slot(table, key)->value : (union table_value){0};
}

/* The key's value. If that is zero, the key is new and the caller must set it. */
static inline union table_value *table_put(struct table *table, uint64_t key)
{
    if (4 * table->count >= 3 * table->capacity)
        table_reserve(table, table->count + 1);
    struct table_slot *slot = table_slot(table, key);
    table->count += !slot->value.number;
    slot->key = key;
    return &slot->value;
}

/* Starts to fetch the key's slot, for a look-up a little later. */
__attribute__((always_inline)) static inline void table_prefetch(const struct table *table,
                                                                 uint64_t key)
{
    if (table->capacity)
        __builtin_prefetch(&table->slots[table_home(table, key)]);
}
