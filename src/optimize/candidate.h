/* Building, checking and timing candidates. A failure that concerns one candidate alone puts it
 * out, and the function still succeeds; these fail only when the whole run must end. */
#pragma once

#include "optimize/session.h"

/* The recipe, with the steps that this project needs in order to stay right. */
struct recipe candidate_recipe(struct session *session, struct recipe recipe);

/* Builds a recipe and adds it to the session. */
bool candidate_build(struct session *session, const struct recipe *recipe,
                     struct candidate **candidate);

/* Runs --check, unless the candidate has passed it already. */
bool candidate_check(struct session *session, struct candidate *candidate);

/* After a failure: puts the candidate out for that reason, or fails if the run must end. */
bool candidate_reject(struct session *session, struct candidate *candidate,
                      enum candidate_status status);
