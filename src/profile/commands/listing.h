/* What `show` has worked out about a profile, for its two ways of printing. */
#pragma once

#include "base/text.h"
#include "profile/commands/show.h"
#include "profile/sort.h"

/* What becomes of a record. */
enum fate { FATE_HIDDEN, FATE_SHOWN, FATE_AS_TEXT, FATE_COVERED, FATE_BELOW_CUTOFF };

struct listed {
    const struct record *record;
    enum fate fate;
};

struct listing {
    const struct show_options *options;
    struct profile profile;
    struct table symbols; /* only if something will be looked up */
    struct printer out;
    struct buffer demangled;

    VEC(struct listed) listed; /* in the file's order; none is hidden */
    size_t shown_count, below_count;
    VEC(struct keyed) ranking; /* the complement of each record's hottest counter, and the record */
    struct summary summary;
    struct summary_cutoff *cutoffs, default_cutoffs[SUMMARY_CUTOFFS];
    size_t cutoff_count;
    uint64_t hot_threshold;
};

/* The name as the user asked to see it, valid until the next call. */
const char *listing_name(struct listing *listing, const char *name);
/* The same for a name's hash; NULL if the profile does not hold the name. */
const char *listing_symbol(struct listing *listing, uint64_t name_hash);

/* The number of the file's version; 0 for text. */
unsigned listing_version(const struct listing *listing);

void listing_print_text(struct listing *listing);
void listing_print_json(struct listing *listing);
