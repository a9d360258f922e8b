/* Making a compile use the program repository. `folder` is NULL for the user's default. */
#pragma once

#include "toolchain/stage.h"

/* For a compile by the clang that the plugins were built for. Creates the repository, adds the
 * plugin to `flags`, and names the folder in this process's environment, which keeps it out of
 * recorded command lines. On failure the compile can go on without. */
bool repo_prepare(const char *folder, struct strings *flags);
/* The same for a stage. Only the launcher's children then see the folder's name. */
bool repo_add_to_stage(const char *folder, struct stage *stage);

/* Counts a compile by any other compiler, if the repository exists. */
void repo_count_unsupported(const char *folder);
