/* `show` for instrumentation profiles, with llvm-profdata's text or as JSON. */
#pragma once

#include "profile/summary.h"

struct show_options {
    /* Which functions. */
    bool all_functions;
    const char *function;   /* those whose names contain this, or NULL */
    bool context_sensitive; /* the records of the second pass, not of the first */
    uint64_t value_cutoff;  /* only those with a counter this large */

    /* What of each. */
    bool counts;
    bool values[VALUE_KINDS];

    /* Instead of that. */
    bool as_text, covered, list_below_cutoff;

    /* What of the whole. */
    uint64_t top;
    bool hot_functions, detailed_summary, binary_ids, version, traces;
    struct summary_cutoff *cutoffs; /* in rising order; NULL for the default ones */
    size_t cutoff_count;

    bool demangle, json;
};

/* An `output` of "-" is standard output. */
bool profile_show(const char *path, const char *output, const struct show_options *options);
