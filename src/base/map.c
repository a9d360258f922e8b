#include "base/map.h"

#include "base/memory.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct map_entry {
    const void *key;
    size_t size;
    union map_value value;
};

/* NULL if the key is absent. `*hash` gets its key in the table in either case. */
static union map_value *locate(const struct map *map, const void *key, size_t size, uint64_t *hash)
{
    *hash = XXH3_64bits(key, size);
    for (uint64_t position; (position = table_get(&map->positions, *hash).number); ++*hash) {
        struct map_entry *entry = &map->at[position - 1];
        if (entry->size == size && memcmp(entry->key, key, size) == 0)
            return &entry->value;
    }
    return NULL;
}

union map_value *map_put(struct map *map, const void *key, size_t size)
{
    uint64_t hash;
    union map_value *known = locate(map, key, size, &hash);
    if (known)
        return known;
    vec_push(map, (struct map_entry){key, size, {0}});
    table_put(&map->positions, hash)->number = map->count;
    return &map->at[map->count - 1].value;
}

union map_value *map_get(const struct map *map, const void *key, size_t size)
{
    uint64_t hash;
    return locate(map, key, size, &hash);
}

void map_free(struct map *map)
{
    vec_free(map);
    table_free(&map->positions);
}
