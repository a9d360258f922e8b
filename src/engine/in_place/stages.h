/* Which of a recipe's phases one `temper build` is to do. The user runs the trainings in between,
 * so their results come from --profile, and from a folder that outlives each build:
 *
 *     survey/          what the first instrumented build found out about the code
 *     planned/STEP/    the materials of a step's training build, if its counts depend on them
 */
#pragma once

#include "engine/in_place/in_place.h"
#include "recipe/phases.h"

/* The recipe that the options describe, other than --recipe. */
bool stages_compose(const struct in_place_options *options, struct recipe *recipe);

/* Does the recipe's phases that lead up to the wanted build, into the context's materials, and
 * gives that build's phase. `learned` is the folder above. */
bool stages_advance(const struct in_place_options *options, const struct recipe *recipe,
                    const struct step_context *context, const char *learned, struct phase *build);
