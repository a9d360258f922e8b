/* merge --keep-similar. A compiler's output depends on a function's exact counts and on the
 * summary, so after a new training nothing in a cache fits, however little has changed. This keeps
 * an earlier profile's numbers wherever the new ones say the same. */
#pragma once

#include "profile/write.h"

struct similarity {
    bool applied;          /* if not, too little was similar, and the profile is unchanged */
    size_t kept_functions; /* the similar ones */
    double kept_share;     /* theirs of the new counts, from 0 to 1 */
    struct indexed_summary summaries[INDEXED_PASSES]; /* the earlier file's, to write if applied */
};

/* Gives each function the record that the indexed file `earlier` has for it, if that is similar,
 * and scales the others to that file's total. Fails only if the file cannot be read. */
bool profile_keep_similar(struct profile *profile, const char *earlier, struct similarity *result);

/* profile_write() for a profile that was read from `original`, and whose counts are as they were,
 * but for a pass that was added. If that file is indexed, its summaries are written again: they may
 * have been kept from an earlier profile, and then cannot be computed. */
bool profile_rewrite(const struct profile *profile, const char *original, const char *path,
                     struct write_options options);
