/* Turns a command line as the user typed it into one for the stage's compiler. */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

enum rewrite_option {
    REWRITE_LENIENT = 1,      /* no warning is an error */
    REWRITE_PLAIN_LINKER = 2, /* with the typed linker, and so without LTO */
    REWRITE_FOR_GCC = 4,      /* the command was typed for gcc */
    REWRITE_NO_LTO = 8,
    REWRITE_FAT = 16, /* an LTO object holds machine code too */
};

/* The arguments, without the compiler's name. `options` are of enum rewrite_option. */
struct strings rewrite_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                 unsigned options);

/* The arguments that preprocess and parse just `source` as rewrite_arguments() would, with no
 * action, no output and none of the stage's compile flags. */
struct strings rewrite_for_source(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source);

/* The linker's arguments that a link needs if it has instrumented objects, and the stage's compiler
 * does not make it. */
struct strings rewrite_runtime(const struct stage *stage, bool shared, bool is_static);

/* What the stage adds to each compile, apart from its defaults and LTO. */
struct strings stage_compile_flags(const struct stage *stage);
/* For the process that is about to run the compiler. The repository's folder goes there, which
 * keeps it out of recorded command lines. */
void stage_set_environment(const struct stage *stage);

/* The stage's flags, for people: a line for compiles and one for links. */
struct strings stage_describe(const struct stage *stage);
