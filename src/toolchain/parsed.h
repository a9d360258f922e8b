/* Keeps what clang's front end makes of each source, so that builds which differ only in their
 * profile and LTO flags parse it once. In C++ that is most of a compile. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* One command of clang, with one source or header. */
struct parsed_compile {
    const char *folder;         /* of the parsed sources */
    const char *const *command; /* the compiler first */
    const char *version;        /* all that the compiler says to --version */
    const char *digest;         /* see meaning/preprocessed.h; if NULL, the command is unfit */

    /* Results. */
    struct buffer messages; /* what the compiler said */
    double seconds_saved;   /* of CPU time */
};

enum parsed_outcome {
    PARSED_DONE,
    PARSED_UNFIT,  /* the command or its source cannot be split */
    PARSED_FAILED, /* one of its halves failed */
};

/* Carries out the command with the folder's bitcode, which it makes first if need be. Unless it is
 * done, the command is to be run whole. */
enum parsed_outcome parsed_run(struct parsed_compile *compile);

/* After the command has been run whole. If it has precompiled a header, the sources that use the
 * result share their parses with those that use the same header of another stage. */
void parsed_note_header(const struct parsed_compile *compile);
