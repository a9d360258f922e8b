/* Keeps what clang's front end makes of each source, so that builds which differ only in their
 * profile and LTO flags parse it once. In C++ that is most of a compile. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Runs a command, appends its stderr to `messages`, and returns whether it succeeded. */
typedef bool parsed_runner(const char *const *command, struct buffer *messages);

enum parsed_outcome {
    PARSED_DONE,
    PARSED_UNFIT,  /* such a command is never split */
    PARSED_FAILED, /* one of its halves failed */
};

/* Carries out a clang `command` with the bitcode in `folder`, which it makes first if need be, and
 * leaves what the compiler said in `messages`. Unless it is done, the command is to be run whole.
 */
enum parsed_outcome parsed_compile(const char *folder, const char *const *command,
                                   parsed_runner *run, struct buffer *messages);
