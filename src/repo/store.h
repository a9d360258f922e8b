/* The repository as one compile uses it. Nothing here can fail the compile: trouble is a miss.
 *
 * New entries go to the newest generation. When that holds half of the size limit, a new one is
 * begun and the oldest are deleted. A hit in an older generation is copied to the newest, so what
 * is in use stays. */
#pragma once

#include "repo/counters.h"
#include "repo/entry.h"

struct store;

struct store *store_open(const char *folder);

/* Fills in the entry for entry->key. Its bytes hold until the next store_get(). */
bool store_get(struct store *store, struct entry *entry);

/* Queues a copy of the entry. */
void store_put(struct store *store, const struct entry *entry);

/* Writes what is queued and frees the store. Any trouble is counted in `counters`. */
void store_close(struct store *store, struct counters *counters);
