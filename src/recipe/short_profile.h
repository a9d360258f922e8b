/* Lets a build that repeats a recipe find the counts of static functions, however it spells the
 * paths of their sources. toolchain/profiles/short_names.h has the idea. */
#pragma once

#include "recipe/step.h"

/* For a finished stage. Writes into the context's scratch folder, and adds the hook. Does nothing
 * unless the stage uses counts of clang's optimiser. */
bool short_profile_add(const struct step_context *context, struct stage *stage);

/* The function's name in that profile: a static one's is without the folders of its file. */
const char *short_profile_name(const char *name);
