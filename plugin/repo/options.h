/* What the command line of clang's back end (cc1) means for reuse. */
#pragma once

#include "base/text.h"
#include "repo/counters.h"
#include "repo/entry.h"

/* Sets of levels. A level is named by the kind of entry that it stores. */
enum {
    LEVEL_MODULE = 1 << ENTRY_MODULE,
    LEVEL_OPTIMISER = 1 << ENTRY_OPTIMISED,
    LEVEL_CODE = 1 << ENTRY_CODE,
    ALL_LEVELS = LEVEL_MODULE | LEVEL_OPTIMISER | LEVEL_CODE,
};

struct options {
    unsigned barred;             /* the levels that cannot be used */
    enum counter reason;         /* for the widest bar */
    struct buffer fields;        /* for every key: all but what only the front end reads */
    struct buffer module_fields; /* for the module's key alone */
    struct strings files;        /* that module passes read, such as profiles */
};

void options_bar(struct options *options, unsigned levels, enum counter reason);

/* `words` is NULL-ended, and must outlive the result. */
struct options options_read(const char *const *words);
