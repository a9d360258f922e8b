/* The step's part in each link. */
#pragma once

#include "toolchain/hook.h"

/* In the training build: sees what a link calls, and repeats it with counting wrappers for that. */
extern const struct hook libc_count_hook;

/* In other builds: keeps the wrappers out of a link that they would change, and fails one that has
 * come to define a function that is inlined. Its value is the chosen functions' names, with spaces
 * between. */
extern const struct hook libc_guard_hook;

/* The linker's flag that sends the calls of a function to its wrapper. */
const char *libc_wrap_flag(const char *name);
