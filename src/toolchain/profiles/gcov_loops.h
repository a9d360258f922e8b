/* gcc builds a loop that never went round for size, and does not vectorise it, if the training ran
 * the rest of its function. Such a loop is given counts here, as if each run had once been there.
 */
#pragma once

#include "toolchain/profiles/gcov.h"

/* Whether a function that ran has an arc that did not. */
bool gcov_may_miss_loops(const gcov_functions *trained);

/* Copies a file of counts, with those additions. `built` is from the notes of its source. `to` may
 * be the same file. */
bool gcov_add_missed_loops(const char *from, const char *to, const gcov_functions *built);
