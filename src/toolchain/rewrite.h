/* Turns a command line as the user typed it into one for the stage's compiler. */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

enum rewrite_option {
    REWRITE_LENIENT = 1,      /* no warning is an error */
    REWRITE_PLAIN_LINKER = 2, /* without the stage's linker and LTO */
    REWRITE_FOR_GCC = 4,      /* the command was typed for gcc */
};

/* Why the stage's compiler must not take this command for the compiler named `typed`, or NULL. */
const char *rewrite_obstacle(const struct stage *stage, const struct cmdline *cmdline,
                             const char *typed);

/* The arguments, without the compiler's name. `options` are of enum rewrite_option. */
struct strings rewrite_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                 unsigned options);

/* The arguments that preprocess and parse just `source` as rewrite_arguments() would, with no
 * action, no output and none of the stage's compile flags. */
struct strings rewrite_for_source(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source);

/* Permutes a link's objects, differently for each `seed`. */
void rewrite_link_order(struct cmdline *cmdline, unsigned seed);
