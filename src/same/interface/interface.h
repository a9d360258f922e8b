/* Whether a candidate's programs, libraries and archives offer what the baseline's do: exported
 * symbols, SONAME, needed libraries, run path, hardening, and the sections that __start_ and
 * __stop_ symbols reach. docs/same.md has the rules. */
#pragma once

#include "base/memory.h"
#include "same/interface/linked.h"

struct interface_file {
    const char *path; /* relative to the root, if it lies below that */
    struct linked linked;
};

/* The baseline's files, in memory. Zeroed means empty. */
struct interface {
    VEC(struct interface_file) files;
};

/* Reads the linked files and archives among `files`, the absolute paths of what the build wrote.
 * Configure's tests are left out. A file that a training added would be missed in each candidate.
 */
void interface_read(const char *root, const struct strings *files, struct interface *interface);
void interface_free(struct interface *interface);

/* Lives until exit. */
struct interface_verdict {
    struct strings differences; /* "libx.so no longer exports 'api@V1'"; at most 20 */
    struct strings gone;        /* C++ symbols that went by rule: "libx.so: Pool::size() const" */
    size_t files, exports;      /* how many of the baseline's were found the same */
};

/* Looks for the same files, with the candidate in place. `steps` are the names of its
 * recipe's steps: what one of them changes by design is no difference. */
struct interface_verdict interface_compare(const struct interface *baseline, const char *root,
                                           const struct strings *steps);
