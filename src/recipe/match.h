/* How much of a profile still applies to the code that was built with it. */
#pragma once

#include "recipe/recipe.h"
#include "toolchain/journal.h"

/* Has the build note what match_share() needs. The recipe has a profile. */
void match_prepare(const struct recipe *recipe, struct stage *stage);

/* The share of the profile's counts, from 0 to 1, that belongs to functions which the build
 * compiled and whose structure has not changed. */
bool match_share(const struct recipe *recipe, const struct step_context *context,
                 const struct journal *journal, double *share);
