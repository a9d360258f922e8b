/* What `temper cc` adds to a compiler's command line. It starts once per compile, so it runs no
 * other program and reads only the start of a profile. */
#pragma once

#include "base/text.h"

enum { CC_NOT_COLD = -1 };

struct cc_options {
    const char *profile; /* or NULL */
    double cold;         /* a percentage, or CC_NOT_COLD */
    const char *repo;    /* NULL for the default */
    bool no_repo;
};

/* `words` are the compiler and its arguments, NULL-ended; they may start with ccache. */
bool cc_command_line(const struct cc_options *options, const char *const *words,
                     struct strings *command);
