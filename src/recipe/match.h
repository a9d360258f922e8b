/* How much of a profile still applies to the code that was built with it. */
#pragma once

#include "recipe/recipe.h"
#include "toolchain/intercept/journal.h"

/* Has the build note what match_measure() needs. The recipe has a profile. */
void match_prepare(const struct recipe *recipe, struct stage *stage);

struct match {
    /* Of the profile's counts, from 0 to 1: those of functions which the build compiled and whose
     * structure has not changed. */
    double share;
    /* The hottest of the others, as "name (12.5%)". Only clang's counts have names. */
    struct strings drifted;
};

bool match_measure(const struct recipe *recipe, const struct step_context *context,
                   const struct journal *journal, struct match *match);
