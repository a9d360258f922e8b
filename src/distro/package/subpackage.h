/* One package build that also yields NAME-llvm-pgo-profdata, with nothing installed. */
#pragma once

#include "base/text.h"

#define PROFILE_PACKAGE "llvm-pgo-profdata"

/* Run rpmbuild or dpkg-buildpackage with the user's arguments. Unless they fail before that, they
 * give its exit status. */
bool rpmbuild_run(const char *const *arguments, int *status);
bool debuild_run(const char *const *arguments, int *status);

/* What debuild_run() has dpkg-buildpackage call: in place of debian/rules, and as a hook. */
bool debuild_rules(const char *const *arguments, int *status);
bool debuild_pack(void);

/* Merges the profiles in the folder `state` into `file` below `root`, and removes `state`. Without
 * any, it makes only the file's folder, and leaves `placed` false. */
bool subpackage_place(const char *state, const char *root, const char *file, bool *placed);
