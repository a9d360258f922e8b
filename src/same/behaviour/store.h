/* Copies of what runs wrote, in one folder. Equal content is kept once. */
#pragma once

#include "base/table.h"

#include <stdbool.h>

struct content {
    uint64_t hash, size;
};

struct store {
    const char *folder;
    struct table uses; /* by hash: how many, plus 1 */
};

/* Hashes the first `limit` bytes of a file, or all if it has fewer. */
bool content_of(const char *path, uint64_t limit, struct content *content);

/* Each store_add() that succeeds needs a store_drop(), unless the whole folder is removed. */
bool store_add(struct store *store, const char *path, struct content *content);
void store_drop(struct store *store, struct content content);
/* Where the copy is. It holds until the next call. */
const char *store_path(const struct store *store, struct content content);
