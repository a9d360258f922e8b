/* `temper distro run`: from a plan to an optimised toolchain. */
#pragma once

#include "distro/package/job.h"

/* `options.out` may be relative. */
bool pipeline_run(const char *plan, struct distro_options options);
