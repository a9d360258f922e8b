/* Writing a profile that has one record for each name and hash. The file appears whole or not at
 * all, its bytes do not depend on the order of the records, and the profile is left as it was. */
#pragma once

#include "base/io/file.h"
#include "profile/format/indexed.h"

enum { INDEXED_OLDEST_WRITTEN = 7, INDEXED_NEWEST = 14, LLVM_OLDEST = 12 };

/* Zeroed gives the defaults. */
struct write_options {
    unsigned version; /* of the indexed format; 0 asks indexed_version_for_inputs() */
    bool sparse;      /* leave out the names whose counts are all zero */
    bool vtable_names;
    const struct indexed_summary *summaries; /* one for each pass, instead of computed ones */
    enum durability durability;
};

/* What `version` has no place for is left out. "-" is standard output. */
bool profile_write(const struct profile *profile, const char *path,
                   const struct write_options *options);
bool profile_write_text(const struct profile *profile, const char *path,
                        const struct write_options *options);

/* The version that this major release of LLVM writes and reads; the newest known for later ones. */
unsigned indexed_version_for_llvm(unsigned major);

/* The version that the compiler behind the profile's inputs accepts. If they leave that in doubt,
 * `doubt` (which may be NULL) gets the reason, else NULL. */
unsigned indexed_version_for_inputs(const struct profile *profile, const char **doubt);

/* What the profile holds and `version` cannot, such as "MC/DC bitmaps", or NULL. */
const char *indexed_version_loses(const struct profile *profile, unsigned version);
