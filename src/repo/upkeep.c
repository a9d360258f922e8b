#include "repo/upkeep.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/map.h"
#include "repo/generation.h"
#include "repo/layout.h"

#include <string.h>
#include <unistd.h>

enum { LOCK_SECONDS = 60, BATCH_BYTES = 32 << 20 };

/* A sound entry, in the newest generation that has it. */
struct found {
    struct place place;
    int64_t time;
    size_t generation;
};

struct walk {
    generation_list generations;
    struct inventory inventory;
    VEC(struct found) found;
    struct map seen;
    struct arena keys;
    struct buffer packed, scratch;
};

/* The object that a module's entry holds after the source's name. */
static const char *object_of(const struct entry *entry, size_t *size)
{
    size_t name = strnlen(entry->bytes, entry->size);
    *size = name < entry->size ? entry->size - name - 1 : 0;
    return (const char *)entry->bytes + entry->size - *size;
}

/* Its bytes hold until the next call. */
static bool read_entry(struct walk *walk, size_t generation, const struct place *place,
                       struct entry *entry)
{
    *entry = (struct entry){.key = place->key};
    return generation_read(&walk->generations.at[generation], place, &walk->packed) == STORE_OK &&
           entry_unpack(entry, &walk->packed, &walk->scratch);
}

static void visit(struct walk *walk, size_t generation, const struct place *place)
{
    struct entry entry;
    if (!read_entry(walk, generation, place, &entry)) {
        walk->inventory.damaged_entries++;
        return;
    }
    struct key key = place->key;
    if (map_put(&walk->seen, arena_copy(&walk->keys, &key, sizeof key), sizeof key)->number++)
        return;
    walk->inventory.entries[entry.kind]++;
    vec_push(&walk->found, (struct found){*place, entry.time, generation});
    if (entry.kind == ENTRY_MODULE) {
        struct compilation compilation = {.key = key, .time = entry.time};
        object_of(&entry, &compilation.bytes);
        compilation.source = text_copy(entry.bytes, strnlen(entry.bytes, entry.size));
        vec_push(&walk->inventory.compilations, compilation);
    }
}

static bool walk_all(const char *folder, struct walk *walk)
{
    walk->generations = generations_find(folder);
    enum store_status status = STORE_OK;
    for (size_t i = 0; status != STORE_FAILED && i < walk->generations.count; i++) {
        place_list places = {0};
        status = generation_list_places(&walk->generations.at[i], &places);
        walk->inventory.damaged_files += status == STORE_DAMAGED;
        for (size_t k = 0; k < places.count; k++)
            visit(walk, i, &places.at[k]);
        vec_free(&places);
    }
    return status != STORE_FAILED;
}

static void walk_free(struct walk *walk)
{
    generations_free(&walk->generations);
    vec_free(&walk->found);
    map_free(&walk->seen);
    arena_free(&walk->keys);
    buffer_free(&walk->packed);
    buffer_free(&walk->scratch);
}

uint64_t repo_bytes(const char *folder)
{
    generation_list list = generations_find(folder);
    uint64_t bytes = 0;
    for (size_t i = 0; i < list.count; i++)
        bytes += list.at[i].bytes;
    generations_free(&list);
    return bytes;
}

static int compare_compilations(const void *left, const void *right)
{
    const struct compilation *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

bool repo_inventory(const char *folder, struct inventory *inventory)
{
    /* Without the lock a writer's work could look like damage. One who may only read goes on. */
    bool writable = access(repo_path(folder, ""), W_OK) == 0;
    int lock = writable ? repo_lock(folder, "lock", LOCK_SECONDS) : -1;
    struct walk walk = {0};
    bool ok = (lock >= 0 || !writable) && walk_all(folder, &walk);
    *inventory = walk.inventory;
    vec_sort(&inventory->compilations, compare_compilations);
    walk_free(&walk);
    if (lock >= 0)
        close(lock);
    return ok;
}

/* Newer generations first: they hold what was used last, even if it was made long ago. */
static int compare_recent_first(const void *left, const void *right)
{
    const struct found *a = left, *b = right;
    if (a->generation != b->generation)
        return a->generation < b->generation ? -1 : 1;
    return (a->time < b->time) - (a->time > b->time);
}

/* Keeps the most recent entries that fit. */
static void choose(struct walk *walk, uint64_t limit)
{
    vec_sort(&walk->found, compare_recent_first);
    size_t count = 0;
    for (uint64_t total = 64 << 10; count < walk->found.count; count++)
        if ((total += walk->found.at[count].place.size + PACK_TABLE_BYTES_EACH) > limit)
            break;
    walk->found.count = count;
}

/* Oldest first, which is near the order of the files. */
static bool copy_found(struct walk *walk, const char *target)
{
    struct batch batch = {0};
    bool ok = true;
    for (size_t i = walk->found.count; ok && i-- > 0;) {
        const struct found *found = &walk->found.at[i];
        struct generation *source = &walk->generations.at[found->generation];
        if (generation_read(source, &found->place, &walk->packed) == STORE_OK) {
            buffer_add(&batch.packed, walk->packed.bytes, walk->packed.size);
            batch_end_entry(&batch, found->place.key);
        }
        if (batch.packed.size >= BATCH_BYTES || i == 0) {
            ok = pack_add(target, &batch) == STORE_OK;
            batch.packed.size = batch.places.count = 0;
        }
    }
    batch_free(&batch);
    return ok;
}

bool repo_collect(const char *folder, uint64_t limit)
{
    int lock = repo_lock(folder, "lock", LOCK_SECONDS);
    if (lock < 0)
        return false;
    struct walk walk = {0};
    bool ok = true;
    if (limit)
        ok = walk_all(folder, &walk);
    else
        walk.generations = generations_find(folder);
    choose(&walk, limit);
    const char *target = generation_next_path(folder, &walk.generations);
    ok = ok && copy_found(&walk, target);
    if (!ok)
        unlink(target);
    for (size_t i = 0; ok && i < walk.generations.count; i++)
        ok = folder_remove(walk.generations.at[i].path);
    vec_free(&walk.inventory.compilations);
    walk_free(&walk);
    close(lock);
    return ok;
}

/* Lists each generation, since one in format 1 cannot be asked for a key. */
static bool find_entry(struct walk *walk, struct key key, struct entry *entry)
{
    bool found = false;
    for (size_t i = 0; !found && i < walk->generations.count; i++) {
        place_list places = {0};
        generation_list_places(&walk->generations.at[i], &places);
        for (size_t k = 0; !found && k < places.count; k++)
            found = key_equal(places.at[k].key, key) && read_entry(walk, i, &places.at[k], entry);
        vec_free(&places);
    }
    return found;
}

bool repo_export(const char *folder, struct key key, const char *path)
{
    struct walk walk = {.generations = generations_find(folder)};
    struct entry entry;
    size_t size = 0;
    const char *object = find_entry(&walk, key, &entry) ? object_of(&entry, &size) : NULL;
    bool ok = object ? file_write(path, object, size, OUTPUT_CACHED)
                     : fail("cannot export %s: it is no longer in '%s'", key_text(key), folder);
    walk_free(&walk);
    return ok;
}
