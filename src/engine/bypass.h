/* Objects that a build compiled without temper's launcher, and so without the recipe. */
#pragma once

#include "toolchain/intercept/journal.h"

/* Those among the files that the build has written. */
struct strings objects_bypassed(const struct strings *written, const struct journal *journal);
/* Counts them, and names the first few, relative to `root`. */
const char *bypass_warning(const struct strings *objects, const char *root);
