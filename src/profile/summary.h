/* The figures from which a compiler decides what is hot. */
#pragma once

#include "base/io/printer.h"
#include "profile/profile.h"

enum { SUMMARY_SCALE = 1000000, SUMMARY_CUTOFFS = 16 };
enum { SUMMARY_HOT_CUTOFF = 990000, SUMMARY_COLD_CUTOFF = 999999 };

/* The `blocks` counters that are `least_count` or more make up `cutoff` millionths of the total. */
struct summary_cutoff {
    uint64_t cutoff, least_count, blocks;
};

struct summary {
    uint64_t functions, blocks;
    uint64_t max_first, max_count, max_internal; /* of the first, of all, of the other counters */
    uint64_t total;                              /* wraps round, as LLVM's does */
};

/* The cutoffs that indexed files store, with zeros for the rest. */
void summary_default_cutoffs(struct summary_cutoff cutoffs[SUMMARY_CUTOFFS]);

/* Also completes `cutoffs`, which must be in rising order and below SUMMARY_SCALE. Pseudo counts
 * are left out. */
struct summary summarize(const struct record *const *records, size_t count,
                         struct summary_cutoff *cutoffs, size_t cutoff_count);
/* The same for plain counts, as if they were one function's. */
struct summary summarize_counts(const uint64_t *counts, size_t count,
                                struct summary_cutoff *cutoffs, size_t cutoff_count);

/* The least count among those that make up `cutoff` millionths of the total. */
uint64_t summary_threshold(const struct summary_cutoff cutoffs[SUMMARY_CUTOFFS], uint64_t cutoff);

/* As llvm-profdata prints them: five lines, and the table of --detailed-summary. */
void summary_print(struct printer *out, const struct summary *summary);
void summary_print_cutoffs(struct printer *out, const struct summary *summary,
                           const struct summary_cutoff *cutoffs, size_t count);
