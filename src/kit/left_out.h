/* The steps that a kit cannot repeat, since they need temper's plugin or BOLT. */
#pragma once

#include "recipe/recipe.h"

/* Takes them out of the recipe, and returns a sentence for each. It says what that costs, if the
 * report.json beside the recipe's folder has timed candidates with and without the step. */
struct strings kit_leave_out(struct recipe *recipe, const char *recipe_folder);
