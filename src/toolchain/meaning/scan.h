/* Finds, in a preprocessed source, what may not survive another compiler or LTO. A compiler's
 * warnings would not do for that: -w, a pragma or a system header hides them. */
#pragma once

#include "base/text.h"

/* Lives until exit. The compiler's own headers are left out: each compiler brings its own. */
struct scan {
    struct strings attributes;    /* each name once, without the underscores around it */
    struct strings optimizations; /* what `optimize` attributes and pragmas ask for, as options */
    struct strings pragmas;       /* the first two words of each, once */

    /* The rest is of the project's own text alone, not of system headers. */
    bool top_level_asm;
    bool asm_statement;
    bool marks_used;       /* has the `used` attribute */
    bool names_section;    /* has the `section` attribute */
    bool changes_target;   /* has a `target` attribute */
    bool defines_function; /* other than a static inline one */
    bool names_builtin;    /* outside a function, so it may define one; see builtins.h */
    bool external_inline;  /* has an inline function that is not static */
    bool static_ifunc;
    bool modules;           /* declares or imports a C++ module */
    bool float_environment; /* changes the rounding mode, or heeds floating-point exceptions */
    bool asynchronous;      /* uses signal handlers, threads or setjmp() */
};

/* `text` ends with a NUL. */
struct scan scan_source(const char *text);
