#include "repo/store.h"

#include "repo/generation.h"
#include "repo/layout.h"

#include <unistd.h>

enum { LOCK_SECONDS = 5 };

struct store {
    const char *folder;
    generation_list generations;
    struct buffer packed, scratch;
    struct batch batch;
    bool saw_damage;
};

struct store *store_open(const char *folder)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->folder = folder;
    store->generations = generations_find(folder);
    return store;
}

bool store_get(struct store *store, struct entry *entry)
{
    for (size_t i = 0; i < store->generations.count; i++) {
        enum store_status status =
            generation_get(&store->generations.at[i], entry->key, &store->packed);
        if (status == STORE_OK && entry_unpack(entry, &store->packed, &store->scratch)) {
            if (i > 0) {
                buffer_add(&store->batch.packed, store->packed.bytes, store->packed.size);
                batch_end_entry(&store->batch, entry->key);
            }
            return true;
        }
        store->saw_damage |= status == STORE_OK || status == STORE_DAMAGED;
    }
    return false;
}

void store_put(struct store *store, const struct entry *entry)
{
    if (entry->size > ENTRY_MAX_BYTES)
        return;
    entry_pack(entry, &store->batch.packed);
    batch_end_entry(&store->batch, entry->key);
}

/* Deletes the oldest generations until they take at most `limit`. */
static void trim(const char *folder, uint64_t limit)
{
    generation_list list = generations_find(folder);
    uint64_t total = 0;
    for (size_t i = 0; i < list.count; i++)
        if ((total += list.at[i].bytes) > limit)
            unlink(list.at[i].path);
    vec_free(&list);
}

/* Drops entries until the rest surely fit in `room`. The last, which is the object, goes last. */
static void fit(struct batch *batch, uint64_t room)
{
    if (batch->packed.size + batch->places.count * PACK_TABLE_BYTES_EACH <= room)
        return;
    struct batch kept = {0};
    for (size_t i = batch->places.count; i-- > 0;) {
        const struct place *place = &batch->places.at[i];
        if (place->size + PACK_TABLE_BYTES_EACH > room)
            continue;
        room -= place->size + PACK_TABLE_BYTES_EACH;
        buffer_add(&kept.packed, batch->packed.bytes + place->start, place->size);
        batch_end_entry(&kept, place->key);
    }
    batch_free(batch);
    *batch = kept;
}

/* The file that the batch goes to. If that is a new one, old ones make room for it. */
static const char *choose_pack(const struct store *store, uint64_t limit)
{
    generation_list list = generations_find(store->folder);
    const struct generation *newest = list.count ? &list.at[0] : NULL;
    bool has_room =
        newest && !newest->is_lmdb && newest->bytes + store->batch.packed.size <= limit / 2;
    const char *path = has_room ? newest->path : generation_next_path(store->folder, &list);
    if (!has_room)
        trim(store->folder, limit * 3 / 4);
    generations_free(&list);
    return path;
}

static enum store_status write_batch(struct store *store)
{
    int lock = repo_create(store->folder) ? repo_lock(store->folder, "lock", LOCK_SECONDS) : -1;
    if (lock < 0)
        return STORE_FAILED;
    uint64_t limit;
    repo_limit(store->folder, &limit);
    fit(&store->batch, limit / 2);
    const char *path = choose_pack(store, limit);
    enum store_status status = pack_add(path, &store->batch);
    if (status == STORE_DAMAGED) {
        unlink(path);
        pack_add(path, &store->batch);
    }
    trim(store->folder, limit);
    close(lock);
    return status;
}

void store_close(struct store *store, struct counters *counters)
{
    generations_free(&store->generations);
    enum store_status status = store->batch.places.count ? write_batch(store) : STORE_OK;
    counters->of[REASON_DAMAGED] += store->saw_damage || status == STORE_DAMAGED;
    counters->of[REASON_UNWRITABLE] += status != STORE_OK && status != STORE_DAMAGED;
    batch_free(&store->batch);
    buffer_free(&store->packed);
    buffer_free(&store->scratch);
    free(store);
}
