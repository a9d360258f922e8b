/* Times two toolchains on a package that was not in the training.
 *
 * Most of a package build is not compiling. So the package is built once, with the new toolchain
 * and with its tests, and then the compiler's commands from that build are run again and timed. */
#pragma once

#include "distro/backend/root.h"
#include "measure/stats.h"

struct timing {
    const struct source *source;
    const char *failure; /* or NULL */
    uint64_t commands;
    series baseline, optimized; /* seconds for all commands, round by round */
    const char *file;           /* the same, in hyperfine's format */
};

/* `toolchains` has the result ids of both. A package that cannot be timed does not fail this. */
bool time_package(const struct pipeline *pipeline, const struct package_set *toolchains,
                  const struct root *baseline, const struct root *optimized, struct timing *timing);
