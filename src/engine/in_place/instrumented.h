/* Keeps code that was built for training out of a result. */
#pragma once

#include "toolchain/intercept/journal.h"

/* Whether a program or library counts what it does, for clang, gcc or BOLT. */
bool file_is_instrumented(const char *path);

/* Fails if a build linked such a file, unless its own command asked for that. */
bool links_are_plain(const struct journal *journal);
