/* What the reader and the writer of indexed profiles share. */
#pragma once

#include "profile/summary.h"

#define INDEXED_MAGIC 0x8169666f72706cffULL

enum { INDEXED_PASSES = 2 }; /* the second is the context-sensitive one */

struct indexed_summary {
    struct summary totals;
    struct summary_cutoff cutoffs[SUMMARY_CUTOFFS];
};

/* The summary that a file stores for these records. */
struct indexed_summary indexed_summarize(const struct record *const *records, size_t count,
                                         bool context_sensitive);

/* As profile_read() for an indexed file, with the summaries as it stores them: zeros for one that
 * it lacks. */
bool indexed_read(struct profile *profile, struct indexed_summary summaries[INDEXED_PASSES],
                  const char *path);
