/* What the writers share. */
#pragma once

#include "profile/write.h"

/* The records to write, sorted by name and hash, in an array on the heap. */
const struct record **select_records(const struct profile *profile,
                                     const struct write_options *options, size_t *count);

/* How many records from the first on share its name. */
static inline size_t same_name_count(const struct record *const *records, size_t count)
{
    size_t same = 1;
    while (same < count && records[same]->name_hash == records[0]->name_hash)
        same++;
    return same;
}
