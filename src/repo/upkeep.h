/* Looking through a whole repository, and trimming it. Safe beside running compiles. */
#pragma once

#include "base/memory.h"
#include "repo/entry.h"

struct compilation {
    struct key key;
    int64_t time;
    size_t bytes;       /* of the object */
    const char *source; /* lives until exit */
};

struct inventory {
    uint64_t entries[ENTRY_KINDS];
    uint64_t damaged_entries, damaged_files;
    VEC(struct compilation) compilations; /* newest first; the caller frees it */
};

/* What the entries take on disk. */
uint64_t repo_bytes(const char *folder);

/* Reads and checks every entry. Damage is counted, not a failure. */
bool repo_inventory(const char *folder, struct inventory *inventory);

/* Rewrites the repository with the newest sound entries that fit in `limit`. */
bool repo_collect(const char *folder, uint64_t limit);

/* Writes the object of a stored compilation to `path`. */
bool repo_export(const char *folder, struct key key, const char *path);
