/* `overlap` for instrumentation profiles: how alike two are, from 0 to 100%. Each count is taken as
 * a share of its profile's total, and the smaller of the two shares is added up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct overlap_options {
    const char *base, *test, *output;
    /* Each function is also compared by itself if its name contains `function` (or NULL), or if it
     * has a counter of `value_cutoff` or more in the test profile. */
    const char *function;
    uint64_t value_cutoff;
    bool context_sensitive; /* take the totals from the records of the second pass */
    bool demangle, json;
};

bool profile_overlap(const struct overlap_options *options);
