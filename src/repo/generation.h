/* A generation: one LMDB file of packed entries. For one thread of a process.
 *
 * LMDB trusts its file, so every call into it runs under a guard that turns a fault into
 * STORE_DAMAGED. Readers take no lock, and may see nonsense while a writer is at work: the entries'
 * checksums catch that. Writers must hold the repository's lock. */
#pragma once

#include "base/memory.h"
#include "repo/key.h"

enum store_status {
    STORE_OK,
    STORE_ABSENT,
    STORE_DAMAGED,
    STORE_FAILED, /* the system refused: no space, no memory, no permission */
};

struct generation {
    uint64_t number, bytes;
    const char *path;
    struct MDB_env *env; /* NULL until it is first read */
    bool broken;         /* it could not be opened, or made LMDB fault: it is not tried again */
};

typedef VEC(struct generation) generation_list;

/* Newest first. */
generation_list generations_find(const char *folder);
/* An empty one, newer than all in `existing`. Its file appears when it is written. */
struct generation generation_next(const char *folder, const generation_list *existing);
void generations_free(generation_list *list);

/* Replaces the content of `packed`. */
enum store_status generation_get(struct generation *generation, struct key key,
                                 struct buffer *packed);

/* Calls `visit` for every entry. */
enum store_status generation_scan(struct generation *generation,
                                  void (*visit)(void *context, struct key key,
                                                const struct buffer *packed),
                                  void *context);

struct batch_item {
    struct key key;
    size_t start, size;
};

/* Packed entries on their way to a generation. Zeroed means empty. */
struct batch {
    struct buffer packed;
    VEC(struct batch_item) items;
};

/* Makes an item of what was appended to batch->packed since the last one. */
void batch_end_item(struct batch *batch, struct key key);
void batch_free(struct batch *batch);

/* Writes all of the batch or none. A damaged file can make LMDB overwrite this process's memory. */
enum store_status generation_write(struct generation *generation, const struct batch *batch);
