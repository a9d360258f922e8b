/* LLVM inserts the names in sorted order, each at the head of its bucket's chain, and doubles the
 * table when it is three quarters full, which reverses the chains. This replays that. */
#include "profile/format/buckets.h"

#include "profile/sort.h"

#include <string.h>

/* One name. Links are positions plus 1. */
struct link {
    uint32_t hash; /* its low half */
    uint32_t next;
    uint32_t first_record;
};

struct chains {
    struct link *links; /* and one more, whose first record is the end */
    uint32_t *heads;
    size_t bucket_count;
};

/* LLVM writes the records of one name in the order of a small hash table's slots. This gives the
 * same order unless two of them collide there. */
static int by_slot(const void *a, const void *b, void *mask)
{
    uint64_t hashes[2] = {(*(const struct record *const *)a)->hash,
                          (*(const struct record *const *)b)->hash};
    uint64_t slots[2];
    for (size_t i = 0; i < 2; i++) {
        uint64_t mixed = hashes[i] * 0xbf58476d1ce4e5b9;
        slots[i] = (mixed ^ mixed >> 31) & *(const uint64_t *)mask;
    }
    const uint64_t *keys = slots[0] != slots[1] ? slots : hashes;
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

/* Counts the names and their bytes. */
static struct buckets group_by_name(struct link *links, const struct record **records, size_t count)
{
    size_t names = 0;
    uint64_t size = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (first + 2 * PREFETCH_AHEAD < count)
            __builtin_prefetch(&records[first + 2 * PREFETCH_AHEAD]->name_hash);
        while (end < count && records_share_name(records[end], records[first]))
            end++;
        if (end - first > 1)
            qsort_r(records + first, end - first, sizeof *records, by_slot,
                    &(uint64_t){end - first > 2 ? 63 : 3});
        size += records[first]->name_length;
        links[names++] = (struct link){(uint32_t)records[first]->name_hash, 0, (uint32_t)first};
    }
    links[names].first_record = (uint32_t)count;
    return (struct buckets){.name_count = names, .names_size = size};
}

static void insert(struct chains *chains, uint32_t link)
{
    uint32_t *head = &chains->heads[chains->links[link - 1].hash & (chains->bucket_count - 1)];
    chains->links[link - 1].next = *head;
    *head = link;
}

static void rehash(struct chains *chains, size_t bucket_count)
{
    struct chains old = *chains;
    chains->heads = xcalloc(chains->bucket_count = bucket_count, sizeof *chains->heads);
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (uint32_t link = old.heads[i], next; link; link = next) {
            next = chains->links[link - 1].next;
            insert(chains, link);
        }
    }
    free(old.heads);
}

static void fill(struct chains *chains, size_t names)
{
    rehash(chains, 64);
    for (size_t link = 1; link <= names; link++) {
        if (4 * link >= 3 * chains->bucket_count)
            rehash(chains, 2 * chains->bucket_count);
        insert(chains, (uint32_t)link);
    }
    size_t wanted = 1;
    while (names > 2 && wanted <= 4 * names / 3)
        wanted *= 2;
    if (wanted != chains->bucket_count)
        rehash(chains, wanted);
}

struct buckets arrange_in_buckets(const struct record **records, size_t count)
{
    sort_records(records, count);
    struct chains chains = {.links = xmalloc((count + 1) * sizeof *chains.links)};
    struct buckets buckets = group_by_name(chains.links, records, count);
    fill(&chains, buckets.name_count);
    buckets.count = chains.bucket_count;
    const struct record **sorted =
        memcpy(xmalloc(count * sizeof *records), records, count * sizeof *records);
    for (size_t i = 0; i < buckets.count; i++) {
        buckets.used += chains.heads[i] != 0;
        for (uint32_t link = chains.heads[i]; link; link = chains.links[link - 1].next)
            for (size_t j = chains.links[link - 1].first_record;
                 j < chains.links[link].first_record; j++)
                *records++ = sorted[j];
    }
    free(sorted);
    free(chains.links);
    free(chains.heads);
    return buckets;
}
