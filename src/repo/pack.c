/* In the machine's own words:
 *
 *     struct header
 *     packed entries and tables, in the order in which they were written
 *
 * A table is a power of two of buckets, and a key's bucket is the rest of dividing it by that.
 * When a bucket is full, a table of twice the size is appended, and the header turns to it.
 *
 * Only the header and single slots are overwritten, and only after what they point to is written.
 * Tables are aligned, so no slot lies across two pages, where a kill could tear it.
 * Nothing is synced: what a power cut tears is found by the checksums, like any other damage. */
#include "repo/pack.h"

#include <string.h>

enum { FORMAT = 2, SLOTS = 64 };

struct header {
    char magic[12];
    uint32_t format;
    uint64_t table, buckets;
    uint64_t checksum; /* of the above */
    uint64_t unused[3];
};

struct bucket {
    struct place slots[SLOTS];
};

/* Not zeros, so that a zeroed block shows as damage. */
static const struct place empty_slot = {.start = 1};

static struct header header_for(uint64_t table, uint64_t buckets)
{
    struct header header = {"temper-pack", FORMAT, .table = table, .buckets = buckets};
    header.checksum = key_derive((struct key){0}, &header, offsetof(struct header, checksum)).low;
    return header;
}

static enum store_status read_header(struct pack *pack)
{
    struct header found;
    enum store_status status = store_file_read(&pack->file, 0, &found, sizeof found);
    if (status != STORE_OK)
        return status;
    struct header expected = header_for(found.table, found.buckets);
    if (memcmp(&found, &expected, sizeof found) != 0 || !found.buckets ||
        found.buckets > UINT32_MAX ||
        !store_file_holds(&pack->file, found.table, found.buckets * sizeof(struct bucket)))
        return store_file_damaged(&pack->file);
    pack->table = found.table;
    pack->buckets = found.buckets;
    return STORE_OK;
}

enum store_status pack_open(struct pack *pack, const char *path)
{
    enum store_status status = store_file_open(&pack->file, path);
    /* Its first writer has yet to write, or was killed. */
    if (status == STORE_OK && !pack->file.size)
        status = STORE_ABSENT;
    if (status == STORE_OK)
        status = read_header(pack);
    if (status != STORE_OK)
        pack_close(pack);
    return status;
}

void pack_close(struct pack *pack)
{
    store_file_close(&pack->file);
}

static uint64_t bucket_of(const struct pack *pack, struct key key)
{
    return key.low % pack->buckets;
}

static uint64_t bucket_start(const struct pack *pack, uint64_t number)
{
    return pack->table + number * sizeof(struct bucket);
}

static enum store_status read_bucket(struct pack *pack, uint64_t number, struct bucket *bucket)
{
    return store_file_read(&pack->file, bucket_start(pack, number), bucket, sizeof *bucket);
}

/* Whether a slot of this bucket may lead to an entry. Others are empty or damaged. */
static bool is_used(struct pack *pack, uint64_t number, const struct place *slot)
{
    return slot->size && bucket_of(pack, slot->key) == number &&
           store_file_holds(&pack->file, slot->start, slot->size);
}

static struct place *slot_with(struct bucket *bucket, struct key key)
{
    for (struct place *slot = bucket->slots; slot < bucket->slots + SLOTS; slot++)
        if (key_equal(slot->key, key))
            return slot;
    return NULL;
}

enum store_status pack_find(struct pack *pack, struct key key, struct place *place)
{
    struct bucket bucket;
    enum store_status status = read_bucket(pack, bucket_of(pack, key), &bucket);
    if (status != STORE_OK)
        return status;
    const struct place *slot = slot_with(&bucket, key);
    if (!slot)
        return STORE_ABSENT;
    *place = *slot;
    return STORE_OK;
}

enum store_status pack_list(struct pack *pack, place_list *places)
{
    bool sound = true;
    for (uint64_t number = 0; number < pack->buckets; number++) {
        struct bucket bucket;
        enum store_status status = read_bucket(pack, number, &bucket);
        if (status != STORE_OK)
            return status;
        for (const struct place *slot = bucket.slots; slot < bucket.slots + SLOTS; slot++) {
            if (is_used(pack, number, slot))
                vec_push(places, *slot);
            else
                sound &= memcmp(slot, &empty_slot, sizeof *slot) == 0;
        }
    }
    return sound ? STORE_OK : store_file_damaged(&pack->file);
}

void batch_end_entry(struct batch *batch, struct key key)
{
    const struct place *last =
        batch->places.count ? &batch->places.at[batch->places.count - 1] : NULL;
    uint64_t start = last ? last->start + last->size : 0;
    vec_push(&batch->places, (struct place){key, start, batch->packed.size - start});
}

void batch_free(struct batch *batch)
{
    buffer_free(&batch->packed);
    vec_free(&batch->places);
}

static struct bucket empty_bucket(void)
{
    struct bucket bucket;
    for (size_t i = 0; i < SLOTS; i++)
        bucket.slots[i] = empty_slot;
    return bucket;
}

/* It fits in one page, so that a kill leaves an empty file or a pack. */
static enum store_status write_empty_pack(struct pack *pack)
{
    struct {
        struct header header;
        struct bucket bucket;
    } start = {header_for(sizeof start.header, 1), empty_bucket()};
    enum store_status status = store_file_write(&pack->file, 0, &start, sizeof start);
    if (status != STORE_OK)
        store_file_cut(&pack->file, 0);
    return status;
}

/* Writes one bucket of the table `larger`, from the bucket of the present table that splits. */
static enum store_status split_bucket(struct pack *pack, const struct pack *larger, uint64_t number)
{
    struct bucket old, new = empty_bucket();
    enum store_status status = read_bucket(pack, number % pack->buckets, &old);
    if (status != STORE_OK)
        return status;
    struct place *next = new.slots;
    for (const struct place *slot = old.slots; slot < old.slots + SLOTS; slot++)
        if (is_used(pack, number % pack->buckets, slot) && bucket_of(larger, slot->key) == number)
            *next++ = *slot;
    return store_file_write(&pack->file, bucket_start(larger, number), &new, sizeof new);
}

static enum store_status double_table(struct pack *pack)
{
    uint64_t end = pack->file.size;
    /* Keys are hashes, so a table that is mostly empty overflows only if the file is no pack. */
    if (pack->buckets * SLOTS > end / 2)
        return store_file_damaged(&pack->file);
    struct pack larger = {.table = end + -end % sizeof(struct place), .buckets = 2 * pack->buckets};
    enum store_status status = STORE_OK;
    for (uint64_t number = 0; status == STORE_OK && number < larger.buckets; number++)
        status = split_bucket(pack, &larger, number);
    if (status != STORE_OK) {
        store_file_cut(&pack->file, end);
        return status;
    }
    pack->table = larger.table;
    pack->buckets = larger.buckets;
    struct header header = header_for(pack->table, pack->buckets);
    return store_file_write(&pack->file, 0, &header, sizeof header);
}

/* The key's own slot, else one that is not in use, else NULL. */
static struct place *slot_for(struct pack *pack, struct bucket *bucket, struct key key)
{
    struct place *slot = slot_with(bucket, key);
    for (size_t i = 0; !slot && i < SLOTS; i++)
        if (!is_used(pack, bucket_of(pack, key), &bucket->slots[i]))
            slot = &bucket->slots[i];
    return slot;
}

static enum store_status add_to_table(struct pack *pack, struct place place)
{
    for (;;) {
        struct bucket bucket;
        uint64_t number = bucket_of(pack, place.key);
        enum store_status status = read_bucket(pack, number, &bucket);
        if (status != STORE_OK)
            return status;
        const struct place *slot = slot_for(pack, &bucket, place.key);
        if (slot) {
            uint64_t start = bucket_start(pack, number) + (slot - bucket.slots) * sizeof *slot;
            return store_file_write(&pack->file, start, &place, sizeof place);
        }
        if ((status = double_table(pack)) != STORE_OK)
            return status;
    }
}

static enum store_status append(struct pack *pack, const struct batch *batch)
{
    uint64_t end = pack->file.size;
    enum store_status status =
        store_file_write(&pack->file, end, batch->packed.bytes, batch->packed.size);
    if (status != STORE_OK)
        store_file_cut(&pack->file, end);
    for (size_t i = 0; status == STORE_OK && i < batch->places.count; i++) {
        struct place place = batch->places.at[i];
        place.start += end;
        status = add_to_table(pack, place);
    }
    return status;
}

enum store_status pack_add(const char *path, const struct batch *batch)
{
    struct pack pack;
    enum store_status status = store_file_open_to_write(&pack.file, path);
    if (status == STORE_OK && !pack.file.size)
        status = write_empty_pack(&pack);
    if (status == STORE_OK)
        status = read_header(&pack);
    if (status == STORE_OK)
        status = append(&pack, batch);
    pack_close(&pack);
    return status;
}
