/* How gcc and clang spell the same wish. */
#pragma once

#include "toolchain/compiler.h"

enum lto_mode { LTO_NONE, LTO_THIN, LTO_FULL };

struct dialect {
    const char *lto[LTO_FULL + 1];      /* for compiles and links */
    const char *lto_link[LTO_FULL + 1]; /* a further flag for links, or NULL */
    int first_with_fat_objects; /* the version that can write both kinds of code in one run */
    const char *smallest;       /* the -O option */
    /* Leave only counters that need no call and no thread-local storage. */
    const char *const *plain_counters;
    const char *signature;      /* starts what it writes in an object's .comment */
    const char *counter_symbol; /* starts the name of a symbol in each instrumented object */
};

const struct dialect *dialect_of(enum compiler_kind kind);
