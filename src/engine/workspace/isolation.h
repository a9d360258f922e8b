/* Keeps commands away from the user's files: by a view for each build where the machine allows, and
 * otherwise by copies, with a fence round the originals. */
#pragma once

#include "engine/workspace/workspace.h"

/* Set to "copies", this turns views off. */
#define ISOLATION_VARIABLE "TEMPER_ISOLATION"

/* Whether builds of the project in this real folder can have views, with their files in `scratch`,
 * a folder that is made and removed. The failure says why not. */
bool isolation_is_possible(const char *project, const char *scratch);

/* Sets the workspace's `obstacle`, `traces`, `fence` and `home_view`. Without views, fails if a
 * command could not be kept from the project. */
bool isolation_begin(struct workspace *workspace, const struct engine_options *options);

/* Fails, saying that a build could reach this path, and why it cannot have a copy of its own. */
bool isolation_refuse(const struct workspace *workspace, const char *who, const char *path);

/* Both are as mounts_make_view(). The first starts from the home view. The second starts from the
 * slot's, and sends the compilers' own paths to its launcher. */
int isolation_view(const struct workspace *workspace, const struct slot *slot);
int isolation_compiling_view(const struct workspace *workspace, const struct slot *slot);
