/* An indexed profile, opened for look-ups: only the functions asked for are parsed. */
#pragma once

#include "base/input.h"
#include "profile/summary.h"

#define INDEXED_MAGIC 0x8169666f72706cffULL

struct indexed_summary {
    struct summary totals;
    struct summary_cutoff cutoffs[SUMMARY_CUTOFFS];
};

struct indexed {
    uint64_t flags; /* PROFILE_* */
    unsigned version;
    /* As stored: [1] covers the context-sensitive records. Zeros if the file has none. */
    struct indexed_summary summaries[2];

    struct input input;
    uint64_t entries_offset, table_offset, bucket_count, name_count;
    uint64_t ids_offset, traces_offset, vtables_offset;
};

/* Failures name the file. `path` is borrowed. */
bool indexed_open(struct indexed *file, const char *path);
/* Appends to `found->records` the records of this name, one for each hash; there may be none.
 * `found` starts zeroed, can be used again, and ends with profile_free(). Several threads may look
 * up at once, each with its own `found`. */
bool indexed_find(const struct indexed *file, const char *name, size_t length,
                  struct profile *found);
void indexed_close(struct indexed *file);
