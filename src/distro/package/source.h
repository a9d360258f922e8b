/* A source package of a plan. */
#pragma once

#include "base/text.h"

#define INSTRUMENTED_CONDITIONAL "pgo_instrumented_build"
#define OPTIMIZED_CONDITIONAL "pgo_optimized_build"

enum source_kind {
    SOURCE_SPEC, /* with its sources beside it */
    SOURCE_SRPM,
    SOURCE_DISTGIT, /* only a name, for Copr */
    SOURCE_DSC,
    SOURCE_TREE, /* an unpacked Debian source */
};

/* Lives until exit. */
struct source {
    enum source_kind kind;
    const char *path; /* absolute; NULL for dist-git */
    const char *name;
    const char *label;  /* the name, made unique in its list; safe in a path and a spec */
    const char *digest; /* of its content */
    const char *spec;   /* the text of an rpm's spec */
    bool conditionals;  /* it knows both of the above */

    /* From the plan. */
    uint64_t weight;
    const char *skipped;           /* the step that it does not train, or NULL */
    struct strings env, arguments; /* for the build tool */
};

/* Fills in all but the label and the plan's part, from `path` or "distgit:NAME". */
bool source_inspect(const char *path, struct source *source);
bool source_is_rpm(const struct source *source);
/* All that a build of the source depends on, as one text. */
const char *source_identity(const struct source *source);

/* The hash of a file's content, or NULL. */
const char *file_digest(const char *path);
