/* Whole-profile figures and rearrangements. sample_flatten() is in sample.h. */
#pragma once

#include "profile/summary.h"
#include "sample/sample.h"

struct sample_summary {
    struct summary figures; /* `max_first` is the largest head count */
    struct summary_cutoff cutoffs[SUMMARY_CUTOFFS];
};

/* As LLVM's: the contexts of one function count as their sum. Overwrites the names' `index`. */
struct sample_summary sample_summarise(const struct sample_profile *profile);

/* The lines of a function and of its inlinees. */
struct line_figures {
    uint64_t sum, max;
    uint64_t hot; /* how many reach the threshold */
};

struct line_figures function_figures(const struct sample_function *function, uint64_t threshold);

/* Turns each calling context into an inlinee of its caller, where the caller has samples. */
void sample_nest(struct sample_profile *profile);

/* A context is cold if its total is. `merge` cuts those to their last `depth` frames and sums
 * them; `trim` drops the ones that are cold after that. */
void sample_reduce_cold_contexts(struct sample_profile *profile, bool merge, bool trim,
                                 uint64_t depth);

/* Replaces each name of a function, other than a context, and sums what then coincides. */
void sample_rename(struct sample_profile *profile,
                   struct sample_name *(*rename)(void *context, struct sample_name *name),
                   void *context);

/* Gives each hashed name its text, if `known`, which may be the same profile, has that. */
void sample_resolve_hashes(struct sample_profile *profile, const struct sample_profile *known);

/* Drops the functions from position `count` on. */
void sample_truncate(struct sample_profile *profile, size_t count);
