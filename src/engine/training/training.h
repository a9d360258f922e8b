/* A step's training: each of the user's commands, and the profile from elsewhere if there is one.
 */
#pragma once

#include "engine/build.h"

/* Fails, saying why, if the step has nothing to learn from. */
bool training_is_possible(const struct engine *engine, const struct phase *phase);
void training_add_commands_to_key(const struct engine *engine, struct work_key *key);
/* Those, and the profile from elsewhere if the phase takes it. */
bool training_add_to_key(const struct engine *engine, const struct phase *phase,
                         struct work_key *key);

/* Runs the commands in `build`, and has the step take the sum into the context's materials. Adds
 * their inputs, and facts named "warning", to the slot's record. */
bool training_run(struct engine *engine, const struct phase *phase, const struct build *build,
                  const struct step_context *context, struct slot *slot, struct failure *failure);
