/* gcc names the counts of an object after its path in the project, "build#src#a.gcda", and mixes
 * that path and the source's into the identifier of each static function. A package is built in
 * other folders than the training was, often by another build system, and must find them still. */
#pragma once

#include "toolchain/hook.h"

/* Whether the folder `counts` has a file for the command's first source, if `root` is the project's
 * folder. The first folder of the object's path may have had another name. */
bool gcda_fits(const char *counts, const char *root, const struct cmdline *cmdline);

/* Where the file that gcc will ask for is missing, makes it from the counts of a source with the
 * same name and functions. It also adds the loops that the training missed; see gcov_loops.h. Its
 * value is the folder of counts, which it does not change. */
extern const struct hook gcda_hook;
