/* `temper distro run`: from a plan to an optimised toolchain. */
#pragma once

#include "distro/job.h"

/* `workspace.folder` may be relative. */
bool pipeline_run(const char *plan, struct workspace workspace);
