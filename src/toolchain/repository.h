/* Making a compile use the program repository. `folder` is NULL for the user's default. */
#pragma once

#include "toolchain/stage.h"

#define REPO_PLUGIN "plugin/repo/temper-repo.so" /* a path_resource() */

/* For a stage of the clang that the plugins were built for. Creates the repository. On failure the
 * build can go on without. */
bool repo_add_to_stage(const char *folder, struct stage *stage);

/* Counts a compile by any other compiler, if the repository exists. */
void repo_count_unsupported(const char *folder);
