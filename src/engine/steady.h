/* No two trainings give the same counts, and a function whose counts have changed is compiled
 * again. So a later run keeps the counts of the last result wherever the new ones are similar, as
 * `merge --keep-similar` does, and finds those functions in the repository. */
#pragma once

#include "engine/engine.h"
#include "recipe/step.h"

/* Rewrites context->gathered, if it holds clang's counts for the main profile and there is time to
 * save. Trouble with the last result is no failure: the new counts then stay. Leaves any build. */
bool steady_counts(struct engine *engine, const struct step_context *context);
