/* What a compiler does unasked, and the flags that make another do the same. A compiler is asked
 * once in a build: its answers are kept in the folder of links. */
#pragma once

#include "toolchain/compiler.h"

/* Lives until exit. */
struct habits {
    const char *program, *folder;
    enum compiler_kind kind;
    int major;
    const char *target;  /* "x86_64-linux-gnu" */
    struct strings link; /* its linker's command */
};

/* False if the program is neither gcc nor clang. */
bool habits_learn(const char *program, const char *folder, struct habits *habits);
/* What the compiler prints for these NULL-ended arguments: "" if it fails. */
const char *habits_ask(const struct habits *habits, const char *const *arguments);

/* Whether both build for one processor and one C library. */
bool habits_share_target(const struct habits *a, const struct habits *b);

/* Add the flags that give `staged` the defaults of `typed`. `flags` go before the user's own, and
 * `last` after them. */
void habits_carry_to_compile(const struct habits *typed, const struct habits *staged, bool cxx,
                             struct strings *flags);
void habits_carry_to_link(const struct habits *typed, const struct habits *staged,
                          bool dynamic_program, struct strings *flags, struct strings *last);
