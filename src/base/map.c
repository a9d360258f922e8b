/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/memory.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct map_slot {
    const void *key; /* NULL in a free slot */
    size_t size;
    uint64_t hash;
    union map_value value;
};

static struct map_slot *probe(const struct map *map, const void *key, size_t size, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key ||
            (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *probe(map, old.slots[i].key, old.slots[i].size, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

union map_value *map_put(struct map *map, const void *key, size_t size)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    uint64_t hash = XXH3_64bits(key, size);
    struct map_slot *slot = probe(map, key, size, hash);
    if (!slot->key) {
        *slot = (struct map_slot){key, size, hash, {0}};
        map->count++;
    }
    return &slot->value;
}

union map_value *map_get(const struct map *map, const void *key, size_t size)
{
    struct map_slot *slot = map->count ? probe(map, key, size, XXH3_64bits(key, size)) : NULL;
    return slot && slot->key ? &slot->value : NULL;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
