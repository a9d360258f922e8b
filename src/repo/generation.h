/* A generation: one file of packed entries. For one thread of a process.
 *
 * Nothing in the file is trusted. Readers take no lock, and may see nonsense while a writer is at
 * work: the entries' checksums catch that. Writers must hold the repository's lock. */
#pragma once

#include "repo/pack.h"

struct generation {
    uint64_t number, bytes;
    const char *path;
    /* It is in format 1. No compile looks there or adds to it: keys cover the plugin's build. */
    bool is_lmdb;
    struct pack pack; /* closed until it is first read */
    bool broken;      /* it could not be opened, and generation_get() does not try again */
};

typedef VEC(struct generation) generation_list;

/* Newest first. */
generation_list generations_find(const char *folder);
/* For pack_add() to make one that is newer than all in `existing`. */
const char *generation_next_path(const char *folder, const generation_list *existing);
void generations_free(generation_list *list);

/* Replaces the content of `packed`. */
enum store_status generation_get(struct generation *generation, struct key key,
                                 struct buffer *packed);

/* Appends where each entry is, in the order of the file. After STORE_DAMAGED, those that could be
 * found are there. */
enum store_status generation_list_places(struct generation *generation, place_list *places);
/* Replaces the content of `packed` with what is at one of those places. */
enum store_status generation_read(struct generation *generation, const struct place *place,
                                  struct buffer *packed);
