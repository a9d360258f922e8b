#include "repo/upkeep.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/map.h"
#include "repo/generation.h"
#include "repo/layout.h"

#include <string.h>
#include <unistd.h>

enum { LOCK_SECONDS = 60, BATCH_BYTES = 32 << 20 };

/* A sound entry, in the newest generation that has it. */
struct found {
    struct key key;
    int64_t time;
    size_t generation, packed_size;
};

struct walk {
    generation_list generations;
    size_t current;
    struct inventory inventory;
    VEC(struct found) found;
    struct map seen;
    struct arena keys;
    struct buffer scratch;
};

/* The object that a module's entry holds after the source's name. */
static const char *object_of(const struct entry *entry, size_t *size)
{
    size_t name = strnlen(entry->bytes, entry->size);
    *size = name < entry->size ? entry->size - name - 1 : 0;
    return (const char *)entry->bytes + entry->size - *size;
}

static void visit(void *context, struct key key, const struct buffer *packed)
{
    struct walk *walk = context;
    struct entry entry = {.key = key};
    if (!entry_unpack(&entry, packed, &walk->scratch)) {
        walk->inventory.damaged_entries++;
        return;
    }
    if (map_put(&walk->seen, arena_copy(&walk->keys, &key, sizeof key), sizeof key)->number++)
        return;
    walk->inventory.entries[entry.kind]++;
    vec_push(&walk->found, (struct found){key, entry.time, walk->current, packed->size});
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
    for (; walk->current < walk->generations.count; walk->current++) {
        enum store_status status =
            generation_scan(&walk->generations.at[walk->current], visit, walk);
        if (status == STORE_FAILED)
            return false;
        walk->inventory.damaged_files += status == STORE_DAMAGED;
    }
    return true;
}

static void walk_free(struct walk *walk)
{
    generations_free(&walk->generations);
    vec_free(&walk->found);
    map_free(&walk->seen);
    arena_free(&walk->keys);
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

static int compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key));
}

/* Keeps the most recent entries that fit, in key order, which fills LMDB's pages best. */
static void choose(struct walk *walk, uint64_t limit)
{
    vec_sort(&walk->found, compare_recent_first);
    size_t count = 0;
    for (uint64_t total = 64 << 10; count < walk->found.count; count++)
        if ((total += 2 * walk->found.at[count].packed_size + 64) > limit)
            break;
    walk->found.count = count;
    vec_sort(&walk->found, compare_keys);
}

static bool copy_found(struct walk *walk, struct generation *target)
{
    struct batch batch = {0};
    struct buffer packed = {0};
    bool ok = true;
    for (size_t i = 0; i < walk->generations.count; i++)
        walk->generations.at[i].broken = false;
    for (size_t i = 0; ok && i < walk->found.count; i++) {
        const struct found *found = &walk->found.at[i];
        if (generation_get(&walk->generations.at[found->generation], found->key, &packed) ==
            STORE_OK) {
            buffer_add(&batch.packed, packed.bytes, packed.size);
            batch_end_item(&batch, found->key);
        }
        if (batch.packed.size >= BATCH_BYTES || i + 1 == walk->found.count) {
            ok = generation_write(target, &batch) == STORE_OK;
            batch.packed.size = batch.items.count = 0;
        }
    }
    batch_free(&batch);
    buffer_free(&packed);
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
    struct generation target = generation_next(folder, &walk.generations);
    ok = ok && copy_found(&walk, &target);
    if (!ok)
        unlink(target.path);
    for (size_t i = 0; ok && i < walk.generations.count; i++)
        ok = folder_remove(walk.generations.at[i].path);
    vec_free(&walk.inventory.compilations);
    walk_free(&walk);
    close(lock);
    return ok;
}

bool repo_export(const char *folder, struct key key, const char *path)
{
    generation_list list = generations_find(folder);
    struct buffer packed = {0}, scratch = {0};
    struct entry entry = {.key = key};
    bool found = false;
    for (size_t i = 0; !found && i < list.count; i++)
        found = generation_get(&list.at[i], key, &packed) == STORE_OK &&
                entry_unpack(&entry, &packed, &scratch);
    generations_free(&list);
    size_t size = 0;
    const char *object = found ? object_of(&entry, &size) : NULL;
    bool ok = found ? file_write(path, object, size, OUTPUT_CACHED)
                    : fail("cannot export %s: it is no longer in '%s'", key_text(key), folder);
    buffer_free(&packed);
    buffer_free(&scratch);
    return ok;
}
