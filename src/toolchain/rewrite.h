/* Turns a command line as the user typed it into one for the stage's compiler. */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

enum rewrite_option {
    REWRITE_LENIENT = 1,      /* no warning is an error */
    REWRITE_PLAIN_LINKER = 2, /* without the stage's linker and LTO */
};

/* Why the stage's compiler must not take this command, or NULL. */
const char *rewrite_obstacle(const struct stage *stage, const struct cmdline *cmdline, bool cxx);

/* The arguments, without the compiler's name. `options` are of enum rewrite_option. */
struct strings rewrite_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                 unsigned options);

/* The arguments that preprocess and parse just `source` as rewrite_arguments() would, with no
 * action, no output and none of the stage's compile flags. */
struct strings rewrite_for_source(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source);

/* Permutes a link's objects, differently for each `seed`. */
void rewrite_link_order(struct cmdline *cmdline, unsigned seed);
