/* A recipe's profile, as a kit needs it. */
#pragma once

#include "recipe/step.h"

/* Copies a file of the stage. clang's counts become text (see KIT_TEXT_PROFILE), and the files that
 * they name in the project's folder are written to `landmarks`. */
bool kit_copy_material(const char *from, const char *to, const char *landmarks);

/* Gives the counts of the clones that `callsite` made back to their functions. */
bool kit_pool_clones(const struct step_context *context);
