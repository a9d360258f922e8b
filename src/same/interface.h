/* Whether a candidate's programs, libraries and archives offer what the baseline's do: exported
 * symbols, SONAME, needed libraries, run path, hardening, and the sections that __start_ and
 * __stop_ symbols reach. docs/same.md has the rules. */
#pragma once

#include "base/memory.h"
#include "same/linked.h"

struct interface_file {
    const char *path; /* relative to its folder */
    size_t folder;    /* which of the folders */
    struct linked linked;
};

/* The baseline's files, in memory. Zeroed means empty. */
struct interface {
    VEC(struct interface_file) files;
};

/* Reads every linked file and archive below the folders, apart from configure's tests. Call it
 * straight after the build: a file that a training adds would be missed in each candidate. */
bool interface_read(const struct strings *folders, struct interface *interface);
void interface_free(struct interface *interface);

/* Lives until exit. */
struct interface_verdict {
    struct strings differences; /* "libx.so no longer exports 'api@V1'"; at most 20 */
    struct strings gone;        /* C++ symbols that went by rule: "libx.so: Pool::size() const" */
    size_t files, exports;      /* how many of the baseline's were found the same */
};

/* `folders` are the candidate's, in the order of the baseline's. `steps` are the names of its
 * recipe's steps: what one of them changes by design is no difference. */
struct interface_verdict interface_compare(const struct interface *baseline,
                                           const struct strings *folders,
                                           const struct strings *steps);
