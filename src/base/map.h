/* A hash map from byte strings to one word. Zeroed means empty. It borrows its keys. */
#pragma once

#include "base/table.h"

union map_value {
    uint64_t number;
    void *pointer;
};

struct map {
    struct map_entry *at;
    size_t count, capacity;
    struct table positions;
};

/* The key's value, zero if it is new. The pointer holds until the next map_put(). */
union map_value *map_put(struct map *map, const void *key, size_t size);
/* The key's value, or NULL. */
union map_value *map_get(const struct map *map, const void *key, size_t size);
void map_free(struct map *map);
