/* merge --keep-similar. A compiler's output depends on a function's exact counts and on the
 * summary, so after a new training nothing in a cache fits, however little has changed. This keeps
 * an earlier profile's numbers wherever the new ones say the same. */
#pragma once

#include "profile/format/indexed.h"

struct similarity {
    bool applied;          /* if not, too little was similar, and the profile is unchanged */
    size_t kept_functions; /* the similar ones */
    double kept_share;     /* theirs of the new counts, from 0 to 1 */
    struct indexed_summary summaries[INDEXED_PASSES]; /* the earlier file's, to write if applied */
};

/* Gives each function the record that the indexed file `earlier` has for it, if that is similar,
 * and scales the others to that file's total. Fails only if the file cannot be read. */
bool profile_keep_similar(struct profile *profile, const char *earlier, struct similarity *result);
