/* A pack: a file of entries that only grows, with a hash table that finds any of them in one read.
 * This is format 2 of a generation.
 *
 * Every compile adds to the same pack. With an immutable pack for each, a miss would have to ask
 * them all, or some compile would have to stop and merge them. */
#pragma once

#include "repo/store_file.h"

/* The most that the tables take for each entry, but for rare chance. */
enum { PACK_TABLE_BYTES_EACH = 256 };

struct pack {
    struct store_file file;
    uint64_t table; /* where it starts */
    uint64_t buckets;
};

#define CLOSED_PACK ((struct pack){.file.fd = -1})

/* Borrows the path. It stays closed if that fails. Entries that are added later may be missed. */
enum store_status pack_open(struct pack *pack, const char *path);
void pack_close(struct pack *pack);

enum store_status pack_find(struct pack *pack, struct key key, struct place *place);
/* Appends the place of every entry, even if some of the table is damaged. */
enum store_status pack_list(struct pack *pack, place_list *places);

/* Packed entries on their way to a pack. Zeroed means empty. */
struct batch {
    struct buffer packed;
    place_list places; /* in `packed` */
};

/* Makes an entry of what was appended to batch->packed since the last one. */
void batch_end_entry(struct batch *batch, struct key key);
void batch_free(struct batch *batch);

/* Adds the batch to the pack at `path`, or makes one. For one process at a time. After a failure
 * or a kill, each entry of the batch is whole or absent, and the earlier ones are as they were. */
enum store_status pack_add(const char *path, const struct batch *batch);
