/* What it takes for a compile or a link to mean, under a stage, what it means as typed. */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/meaning/habits.h"
#include "toolchain/stage.h"

/* How a shared library's calls to its exported functions stay open to LD_PRELOAD and to programs.
 */
enum interposition {
    INTERPOSITION_NONE,   /* nothing more is needed */
    INTERPOSITION_ALWAYS, /* no call may be resolved early; see interposition.h */
    INTERPOSITION_ACROSS, /* calls within a file may, as the typed compiler resolves them too */
};

#define OWN_PROFILE_FLAGS "it has profile or coverage flags of its own"

/* The texts are reasons for the journal, or NULL. */
struct meaning {
    const char *as_typed;    /* the stage must leave the command alone */
    const char *without_lto; /* the file must stay machine code */
    bool unoptimized;        /* it has no -O option, and may count on that */
    bool seen_by_link;       /* the link must know of its sections, constructors or symbols */
    bool for_library;        /* it is compiled with -fPIC */
    enum interposition interposition;
    const char
        *digest; /* of the preprocessed source; NULL if that does not tell all that is read */
};

/* One command, and the compilers as typed and of the stage. */
struct translation {
    const struct cmdline *cmdline;
    struct habits typed, staged;
    bool cxx_driver;
    bool for_program; /* the object is known to go into a program, and nowhere else */
};

/* Why the stage's compiler must not take the command, by its options alone; or NULL. */
const char *meaning_obstacle(const struct translation *translation, const struct stage *stage);

/* Both add to `stage` the flags that the command needs. A compile has one source or header. */
struct meaning meaning_of_compile(const struct translation *translation, struct stage *stage);
void meaning_of_link(const struct translation *translation, struct stage *stage);
