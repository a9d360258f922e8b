/* The order in which an indexed file lists its functions: by bucket of its hash table, and within
 * one as LLVM would. The file then has the same bytes as llvm-profdata's. */
#pragma once

#include "profile/profile.h"

struct buckets {
    size_t name_count, count; /* a name is in bucket `name_hash & (count - 1)` */
    size_t used;              /* buckets that hold a name */
    uint64_t names_size;
};

/* Reorders the records. Those of one name end up next to each other. */
struct buckets arrange_in_buckets(const struct record **records, size_t count);
