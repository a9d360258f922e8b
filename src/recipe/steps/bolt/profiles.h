/* BOLT's profiles: one for each program or library, named after its path from the project's folder.
 * "build/tools/app" has "build#tools#app.fdata", and ".." is written "^". */
#pragma once

#include "toolchain/compiler.h"

const char *bolt_profile_name(const char *root, const char *linked);

/* The profile in `folder` for a linked file, or NULL. A replay may build in another folder, and
 * recipes of version 1 know files only by their last name. So without a profile of this path, that
 * of another file of this name is taken, if it is about this file's functions. */
const char *bolt_find_profile(const char *folder, const char *root, const char *linked);

/* A process that is killed leaves nothing or half a line, which merge-fdata would refuse. */
bool bolt_profile_is_whole(const char *path);

/* Merges what instrumented files wrote into `gathered`, into one profile per file in `profiles`. */
bool bolt_merge_profiles(const struct compiler *compiler, const char *gathered,
                         const char *profiles);
