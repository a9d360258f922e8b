/* Making a compile use the program repository. `folder` is NULL for the user's default. */
#pragma once

#include "base/text.h"

/* For a compile by the clang that the plugins were built for. Creates the repository, adds the
 * plugin to `flags`, and names the folder in this process's environment, which keeps it out of
 * recorded command lines. On failure the compile can go on without. */
bool repo_prepare(const char *folder, struct strings *flags);

/* Counts a compile by any other compiler, if the repository exists. */
void repo_count_unsupported(const char *folder);
