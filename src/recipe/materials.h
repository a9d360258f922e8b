/* A recipe's files other than recipe.txt: its profile, and whatever files and folders its steps
 * keep. The folder may hold the user's own files too, so materials.txt lists those that are
 * temper's, beyond the few that every recipe may have:
 *
 *     temper-materials 1
 *     has interface.txt
 *
 * clang names a static function after its file as the command line gave it, which for CMake is an
 * absolute path. A stored recipe therefore has a fixed name in place of the project's folder, and a
 * build puts its own folder back. */
#pragma once

#include "recipe/recipe.h"

/* The names in a recipe's folder that are temper's, if they are there, but for recipe.txt. */
bool materials_names(const char *folder, struct strings *names);

/* From the context's materials into a recipe's folder, and back. */
bool materials_export(const struct step_context *context, const char *folder);
bool materials_import(const struct step_context *context, const char *folder);

/* Takes a profile from anywhere as the context's. If it comes from a build of the same project in
 * another folder, it is adapted to this one. */
bool materials_import_profile(const struct step_context *context, const char *path);
