/* Radix sorts, several times as fast as qsort() on the sizes that profiles have. */
#pragma once

#include "base/table.h"

struct keyed {
    uint64_t key;
    union table_value item;
};

/* By rising key. Stable. */
void sort_keyed(struct keyed *items, size_t count);

struct record;

/* By name, bytewise, and then by hash. */
void sort_records(const struct record **records, size_t count);
