/* What a build by Bazel needs in order to be isolated and redirected. */
#pragma once

#include "base/text.h"

/* Whether the command builds the project in this folder with Bazel. */
bool bazel_builds(const char *root, const char *command);

/* The real folders that may hold its output bases. They are made if need be. */
struct strings bazel_output_roots(void);

/* Adds options to the .bazelrc of a build's own tree. */
bool bazel_configure(const char *tree);
