/* What the baseline's programs and libraries show that the other builds must allow for. */
#pragma once

#include "base/text.h"

struct traits {
    bool threads; /* a program starts threads */
    /* "'app' replaces 'xmalloc' of 'libutil.so'", or NULL if no program replaces a function of one
     * of the project's own shared libraries. */
    const char *interposition;
};

void inspect_files(const struct strings *files, struct traits *traits);
bool inspect_tree(const char *tree, struct traits *traits);
