/* The stages that lead to a candidate: a build and a training for each step that needs them, and
 * the final build. Each is done once, in this run or in an unfinished one before it. */
#pragma once

#include "optimize/session.h"

bool build_recipe(struct session *session, const struct recipe *recipe, struct build *build);

/* How many builds build_recipe() would still have to make, at most. */
unsigned builds_needed(const struct session *session, const struct recipe *recipe);

/* The context of a build that is in place. */
struct step_context placed_context(const struct session *session, const struct recipe *recipe);

/* A copy of a build, linked again with its objects in another order. Gives the copy's slot. */
bool relink(struct session *session, const struct build *build, unsigned order, const char **slot);
