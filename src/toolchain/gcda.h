/* gcc names the counts of an object after its path in the project: "build#src#a.gcda". A package is
 * built in a folder of another name, such as obj-x86_64-linux-gnu, and must find them still. */
#pragma once

#include "toolchain/hook.h"

/* The name of the file in the folder `counts` that is for the command's first source, if `root` is
 * the project's folder; or NULL. */
const char *gcda_find(const char *counts, const char *root, const struct cmdline *cmdline);

/* Links such a file to the name that gcc will ask for. Its value is the folder of counts. */
extern const struct hook gcda_hook;
