/* Which compiler made a build's code. */
#pragma once

#include "base/text.h"

/* "gcc-12" or "clang-22", from the notes that compilers leave in the files; NULL if none has one.
 */
const char *origin_compiler(const struct strings *files);
