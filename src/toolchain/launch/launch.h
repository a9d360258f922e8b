/* One command that the launcher carries out, and what its compiles and links have in common. */
#pragma once

#include "base/buffer.h"
#include "toolchain/hook.h"
#include "toolchain/meaning/meaning.h"

struct launch {
    const char *name, *folder; /* of the link */
    const char *typed;         /* the program that the link stands for */
    const char *distcc;        /* if the build put it before the compiler, else NULL */
    struct stage stage;        /* this command's own copy */
    struct cmdline cmdline;
    struct habits typed_habits, staged_habits;

    /* For the parts of a command that was taken apart. */
    const struct cmdline *whole; /* NULL if it was not */
    bool bitcode_only;           /* the objects go straight into an LTO link */
    bool repeated;               /* the journal has these compiles already */
};

struct attempt {
    int status;
    bool final;       /* it was interrupted or ran out of room, so nothing else may be tried */
    unsigned options; /* of enum rewrite_option */
    struct buffer messages;
};

/* Runs the command with its stderr held back: a failure may not be the last word. */
struct attempt attempt(const struct strings *command);
/* The same for a compile, from the stage's parsed sources if it has any. `digest` is that of the
 * preprocessed source, or NULL. */
struct attempt attempt_parsed(const struct launch *launch, const struct strings *command,
                              const char *digest);
/* With the stage's compiler. `options` are of enum rewrite_option. */
struct strings staged_command(const struct launch *launch, const struct cmdline *cmdline,
                              unsigned options);
struct strings typed_command(const struct launch *launch, const struct cmdline *cmdline);
/* Turns the attempt into a failure, with the recorded one as its message. */
void attempt_fail(struct attempt *result);
/* Prints the messages and returns the status. */
int conclude(const struct attempt *result);
/* "COMPILER could not VERB it", with the attempt's first error. */
const char *failure_reason(const struct launch *launch, const char *verb, struct attempt *failed);

/* Reads the stage from the link's folder, and learns about the compilers. */
bool launch_load(struct launch *launch);
struct translation launch_translation(const struct launch *launch);
struct hook_call launch_hook_call(struct launch *launch);
/* Whether the typed command would write GNU_UNIQUE symbols. */
bool launch_wants_unique(const struct launch *launch);

/* A compile of one source or header; a link without sources; any other compile or link. */
struct attempt launch_compile(struct launch *launch);
struct attempt launch_link(struct launch *launch);
struct attempt launch_apart(const struct launch *launch);

/* Whether the link can take objects that hold no machine code, as far as its options tell. */
bool link_takes_bitcode(const struct cmdline *cmdline);

/* The arguments for a linker that the build, or another language's driver, runs itself. */
struct strings linker_arguments(const struct launch *launch, const char *const *arguments);
