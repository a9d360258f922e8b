/* Writes a kit: a folder that repeats a recipe where temper is not installed. It holds the stage
 * that `temper build` would use, with names in place of this machine's paths, and the sources of
 * the launcher. inside/ has the program that runs in it, and runtime/kit its scripts. */
#pragma once

#include <stdbool.h>

/* `compiler` replaces the recipe's, or is NULL. An earlier kit at `to` is replaced once the new one
 * is whole; any other folder there must be empty. Notes what it leaves out on stderr. */
bool kit_export(const char *recipe_folder, const char *compiler, const char *to);
