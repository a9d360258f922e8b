/* Makes a tree that was built under a stage fit for use without temper. */
#pragma once

#include "toolchain/intercept/journal.h"

/* `folder` holds the launcher's links. No file's time changes, so nothing is built again. */
bool handover(const char *folder, const struct journal *journal);
