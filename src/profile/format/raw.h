/* Reading raw files, one after another. The numbers are copied out as they are checked, so what is
 * then added up is what was checked, whatever happens to the file. For one thread at a time. */
#pragma once

#include "base/io/input.h"
#include "profile/format/raw_layout.h"
#include "profile/sort.h"

/* No counter of a real run gets near this. */
#define RAW_COUNTER_MAX (1ULL << 56)

#define RAW_VALUES_MISSING                                                                         \
    "the value profiles are missing: the file is cut short, or from continuous mode (%c)"

/* One part of a file. */
struct raw_run {
    struct raw_layout *layout;
    struct raw_counts counts;
    bool values_missing; /* it declares sites, but ends before the first value block */
    struct buffer storage, value_storage; /* used again for the next file */
};

/* Zeroed is ready for use. */
struct raw_reader {
    struct correlator *correlator;    /* or NULL */
    VEC(struct raw_layout *) layouts; /* the most recently used last */

    /* Of the last file read. */
    VEC(struct raw_run) runs;
    size_t run_count;
    VEC(struct keyed) entries; /* temporal: when each function was first entered, and its hash */
};

/* The caller adds the file's name to a failure. */
bool raw_read(struct raw_reader *reader, const struct input *input);
void raw_reader_free(struct raw_reader *reader);

/* The function's damage in this run, and the words for it. */
enum raw_damage raw_damage(const struct raw_run *run, const struct raw_function *function);
const char *raw_damage_text(enum raw_damage damage);

/* Puts all of the last file but its records into a zeroed profile: flags, versions, ids, vtable
 * names and its trace. With `settled_too` false, it skips the names of settled layouts. Fails if
 * the parts are of kinds that do not mix. */
bool raw_describe(struct raw_reader *reader, struct profile *profile, bool settled_too);

/* Adds the run to its layout's sums. The caller has ruled out that a counter overflows. */
void raw_accumulate(const struct raw_run *run, uint64_t weight);
